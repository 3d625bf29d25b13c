# shellcheck shell=bash
# What the other scripts share. Sourcing it moves to the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

cache_dir="${XDG_CACHE_HOME:-$HOME/.cache}/ocelot"
preset=default

# gemmi-dev has the header of pocketfft.
build_tools=(g++ binutils cmake ninja-build ccache pkg-config llvm-22-dev libjs-chart.js gemmi-dev)
# shellcheck disable=SC2034 # The scripts that source this use it
test_tools=(graphviz clang-22 clang-tools-22 gdb valgrind chromium fonts-dejavu-core curl openmpi-bin libopenmpi-dev dpkg-dev file
  python3-pytest python3-venv)
# scripts/test-arm also unpacks these for aarch64.
libraries=(libllvm22 libtbb-dev libfmt-dev libboost-program-options-dev libzstd-dev liblz4-dev libzydis-dev
  libgtest-dev libgmock-dev libxxhash-dev nlohmann-json3-dev libsimdjson-dev libeigen3-dev
  libcpp-httplib-dev)

say() { printf '== %s\n' "$*" >&2; }

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "There is no sudo here. Run this as root, then try again:" "  $*"
  fi
}

is_installed() { [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

# Without apt, CMake says what is missing.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local missing=() package
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  [ "${#missing[@]}" -ne 0 ] || return 0
  say "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# is_cuda MAJOR NVCC
is_cuda() { "$2" --version 2>/dev/null | grep -q "release $1\."; }

conda_installer() { command -v micromamba || command -v mamba || command -v conda; }

# install_from_conda PREFIX PACKAGE...
install_from_conda() {
  say "Installing ${*:2} from conda-forge into $1"
  "$(conda_installer)" create --yes --quiet --override-channels --channel conda-forge --prefix "$@" >&2
}

# install_cuda VERSION PACKAGE...: puts nvcc, the runtime and these packages into the cache folder.
install_cuda() {
  install_from_conda "$cache_dir/cuda-${1%.*}" "cuda-version=$1" cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static "${@:2}"
}

# Puts a CUDA 13 nvcc on PATH: the one that is there, or one from conda-forge.
provide_cuda() {
  is_cuda 13 nvcc && return
  local prefix="$cache_dir/cuda-13"
  if ! is_cuda 13 "$prefix/bin/nvcc"; then
    conda_installer >/dev/null || fail \
      "Building Ocelot needs the CUDA 13 toolkit, but no GPU or driver. Do one of these, then try again:" \
      "  - install it from https://developer.nvidia.com/cuda-downloads and put its bin folder on PATH;" \
      "  - install micromamba (https://mamba.readthedocs.io), and this script will fetch the toolkit."
    install_cuda 13.0 cuda-cccl cuda-driver-dev cuda-nvrtc-dev cuda-nvtx-dev libcurand-dev \
      libcublas-dev libcudnn-dev libcufft-dev libcusolver-dev libcusparse-dev libnvjitlink-dev
  fi
  export PATH="$PATH:$prefix/bin"
  nvcc_choice=("-DNVCC=$prefix/bin/nvcc")
}

provide_cuda_12() {
  if ! is_cuda 12 "$cache_dir/cuda-12/bin/nvcc" && ! { conda_installer >/dev/null && install_cuda 12.1; }; then
    say "Could not install CUDA 12, which takes micromamba and conda-forge; its tests will be skipped"
  fi
}

# The compiler of the newest PTX that Ocelot runs. conda-forge lacks it, so it comes from NVIDIA's wheels.
provide_newest_cuda() {
  local prefix="$cache_dir/cuda-13.5"
  is_cuda 13 "$prefix/nvidia/cu13/bin/nvcc" && return
  install_packages python3-pip
  say "Installing nvcc 13.5 into $prefix"
  python3 -m pip install --quiet --upgrade --target "$prefix" 'cuda-toolkit[nvcc,cudart,cccl]==13.5.1' >&2 ||
    say "Could not install CUDA 13.5; its tests will be skipped"
}

# The test of `ocelot debug --dap` checks messages against the protocol's schema, of which debugpy has a copy.
provide_dap_schema() {
  local prefix="$cache_dir/dap"
  [ -x "$prefix/bin/python" ] && return
  if ! { conda_installer >/dev/null && install_from_conda "$prefix" python=3.13 debugpy=1.8 jsonschema=4; }; then
    say "Could not install debugpy, which takes micromamba and conda-forge; the debug adapter's test will be skipped"
  fi
}

# The BLAS and LAPACK of libraries/. Debian's OpenBLAS lacks the kernels for recent CPUs, so it comes second.
provide_blas() {
  local prefix="$cache_dir/openblas" package
  [ -e "$prefix/lib/libopenblas.a" ] && return
  if conda_installer >/dev/null && install_from_conda "$prefix" "openblas=0.3.34=pthreads*"; then
    # Our packages carry its licences, which conda leaves in its own cache.
    package=$(sed -n 's/.*"extracted_package_dir": "\([^"]*\)".*/\1/p' "$prefix"/conda-meta/openblas-*.json)
    cp -r "$package/info/licenses" "$prefix" || say "Packages of this build will lack OpenBLAS's licence"
  else
    install_packages libopenblas-pthread-dev liblapacke-dev
  fi
}

# NCCL is no part of the toolkit. Ocelot's is built from its header and its list of exports.
provide_nccl() {
  local root
  for root in "$(dirname "$(realpath "$(command -v nvcc)")")/.." /usr/local/cuda /usr "$cache_dir/nccl"; do
    grep -qs ncclCommRevoke "$root/include/nccl.h" && return
  done
  if ! { conda_installer >/dev/null && install_from_conda "$cache_dir/nccl" --no-deps nccl=2.29.2; }; then
    say "Could not install NCCL's header, which takes micromamba and conda-forge; Ocelot's NCCL will be left out"
  fi
}

# The convolutions of Ocelot's cuDNN. Only this build of oneDNN can run on threads that are not its own.
provide_onednn() {
  local prefix="$cache_dir/onednn"
  [ -e "$prefix/lib/libdnnl.so" ] && return
  if ! { conda_installer >/dev/null && install_from_conda "$prefix" "onednn=3.12=threadpool*"; }; then
    say "Could not install oneDNN, which takes micromamba and conda-forge; Ocelot's cuDNN will be left out"
  fi
}

# build TARGET...: installs what is missing, and builds.
build() {
  install_packages "${build_tools[@]}" "${libraries[@]}" ocl-icd-opencl-dev libgloo-dev
  local nvcc_choice=()
  provide_cuda
  provide_nccl
  provide_blas
  provide_onednn
  say "Building"
  cmake --preset "$preset" --log-level=WARNING "${nvcc_choice[@]}" >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)" --target "$@" >&2
}
