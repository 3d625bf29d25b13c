# Tests this project on a runner with no GPU. The repository variable OCELOT_DEB is the address of a
# package that `scripts/package` has built for the container's distribution.
name: Test
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - name: Install Ocelot
        run: |
          apt-get update
          apt-get install -y bzip2 ca-certificates cmake curl g++ make
          curl --fail --location --output /tmp/ocelot.deb "${{ vars.OCELOT_DEB }}"
          apt-get install -y /tmp/ocelot.deb
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: cuda
          create-args: cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl
      - name: Build
        shell: micromamba-shell {0}
        run: cmake -B build && cmake --build build
      - name: Test
        run: ocelot run ctest --test-dir build --output-on-failure
      - name: Look for races and bad accesses
        run: ocelot check ctest --test-dir build
