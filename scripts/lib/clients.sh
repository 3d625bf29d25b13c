# shellcheck shell=bash
# The environments of the clients, for scripts/test-clients and scripts/benchmark-clients. Each is
# made on first use in the cache folder, unless a variable such as OCELOT_TEST_PYTORCH names one.
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# OCELOT_TEST_COMMAND names an `ocelot` to use in place of this checkout's, such as a wheel's.
# shellcheck disable=SC2034 # The scripts that source this use it
ocelot=${OCELOT_TEST_COMMAND:-build/bin/ocelot}
[ -n "${OCELOT_TEST_COMMAND:-}" ] || build ocelot

# from_conda PREFIX CUDA_VERSION PACKAGE...
from_conda() {
  conda_installer >/dev/null || fail "This needs micromamba (https://mamba.readthedocs.io)."
  CONDA_OVERRIDE_CUDA=$2 install_from_conda "$1" "${@:3}"
}

# install_client ENVIRONMENT PREFIX
install_client() {
  local pytorch=(python=3.13 'pytorch=2.10.0=cuda129*' cuda-cudart-dev)
  case $1 in
  pytorch)
    from_conda "$2" 12.9 "${pytorch[@]}" cuda-nvcc-impl libcublas-dev libcusolver-dev libcusparse-dev ninja
    "$2/bin/python" -m pip install --quiet transformers
    ;;
  llama)
    from_conda "$2" 12.9 "${pytorch[@]}" 'llama.cpp=7880=cuda129*'
    "$2/bin/python" -m pip install --quiet transformers gguf sentencepiece
    ;;
  cupy) from_conda "$2" 12.9 python=3.12 cuda-version=12.9 cupy=13.6.0 pycuda cuda-nvcc-impl scipy ;;
  jax) from_conda "$2" 12.9 python=3.12 'jaxlib=0.10.2=cuda129*' jax ;;
  lammps) from_conda "$2" 13.4 'lammps=2025.07.22=cuda134*' ;;
  pypi)
    install_packages python3-venv
    python3 -m venv "$2"
    "$2/bin/python" -m pip install --quiet 'cuda-toolkit[cublas,cufft,curand,cusolver,cusparse]==13.0.*' \
      cupy-cuda13x==14.2.0 'numba-cuda[cu13]==0.30.4' scipy
    ;;
  simulation)
    install_packages python3-venv
    python3 -m venv "$2"
    "$2/bin/python" -m pip install --quiet warp-lang==1.20.1 taichi==1.7.4 'openmm[cuda12]==8.6.1' xgboost==3.2.0
    ;;
  rapids)
    install_packages python3-venv
    python3 -m venv "$2"
    "$2/bin/python" -m pip install --quiet 'cudf-cu13==26.10.*' 'cuml-cu13==26.10.*' scikit-learn
    ;;
  tensorflow)
    install_packages python3-venv
    python3 -m venv "$2"
    "$2/bin/python" -m pip install --quiet tensorflow==2.22.1 nvidia-cuda-{cupti,nvcc,nvrtc}-cu12 nvidia-cusparse-cu12
    ;;
  *) fail "There is no environment called $1." ;;
  esac
}

# enter_client ENVIRONMENT: installs it if need be, and activates it. Call it in a subshell.
enter_client() {
  local variable="OCELOT_TEST_${1^^}" prefix="$cache_dir/clients/$1"
  if [ -n "${!variable:-}" ]; then
    prefix=${!variable}
  elif [ ! -e "$prefix/.installed" ]; then
    rm -rf "$prefix"
    install_client "$1" "$prefix"
    touch "$prefix/.installed"
  fi
  export PATH="$prefix/bin:$PATH"
  if [ -d "$prefix/conda-meta" ]; then export CONDA_PREFIX="$prefix"; fi
}
