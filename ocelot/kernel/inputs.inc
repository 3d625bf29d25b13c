// What a ReadSpecial operation can read: INPUT(name, bits). The first four differ between the
// threads of a thread block, and the rest do not.

INPUT(ThreadX, 32)
INPUT(ThreadY, 32)
INPUT(ThreadZ, 32)
INPUT(ThreadIndex, 32)  // The linear index in the thread block
INPUT(BlockSizeX, 32)
INPUT(BlockSizeY, 32)
INPUT(BlockSizeZ, 32)
INPUT(BlockX, 32)
INPUT(BlockY, 32)
INPUT(BlockZ, 32)
INPUT(GridSizeX, 32)
INPUT(GridSizeY, 32)
INPUT(GridSizeZ, 32)
INPUT(OriginalGridSizeX, 32)  // The grid that the program asked for; see Kernel::reshaping
INPUT(OriginalGridSizeY, 32)
INPUT(OriginalGridSizeZ, 32)
INPUT(WindowBase, 64)  // The host address of the thread block's shared and local memory
INPUT(WindowSize, 64)
INPUT(ParameterBase, 64)
INPUT(DataBase, 64)     // The host address of the program's constant and global variables
INPUT(ManagedBase, 64)  // The host address of the program's managed variables
INPUT(DynamicSharedSize, 32)
INPUT(Multiprocessor, 32)
INPUT(MultiprocessorCount, 32)
INPUT(CombinedUpdates, 64)  // The worker's pending sums for `red`
INPUT(ToolBase, 64)    // The memory that the tools of a launch share
INPUT(WorkerBase, 64)  // The tool counters of the worker that runs the thread block
INPUT(GridId, 64)
INPUT(GridWorkspace, 64)  // The memory behind grid-wide barriers
INPUT(ClusterSizeX, 32)
INPUT(ClusterSizeY, 32)
INPUT(ClusterSizeZ, 32)
INPUT(ClusterRank, 32)
INPUT(IsExplicitCluster, 32)
INPUT(ClusterBase, 64)    // The host address of the window of the cluster's first thread block
INPUT(ClusterExtent, 64)  // From there to the end of the last one's window
