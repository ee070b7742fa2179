"""cuBLAS through PyTorch, in true float32."""

import os

# TF32 rounds the inputs to ten bits, which is other work than SGEMM's.
os.environ["NVIDIA_TF32_OVERRIDE"] = "0"

import torch

torch.set_float32_matmul_precision("highest")


def version():
    device = torch.cuda.get_device_name()
    return f"cuBLAS of CUDA {torch.version.cuda} through PyTorch {torch.__version__}, TF32 off, on {device}"


def synchronize():
    torch.cuda.synchronize()


def gemm(a, b, m, n, k, trans_a, trans_b):
    a, b = torch.from_numpy(a).cuda(), torch.from_numpy(b).cuda()
    a = a.reshape(k, m).T if trans_a else a.reshape(m, k)
    b = b.reshape(n, k).T if trans_b else b.reshape(k, n)
    c = a.new_empty(m, n)
    return lambda: torch.mm(a, b, out=c)
