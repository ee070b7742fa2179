"""PyTorch in true float32, as it runs without a compiler."""

import os

os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
os.environ["GOMP_SPINCOUNT"] = "60000"  # idle threads would otherwise spin through the other side's sample

import torch
from torch.nn import functional

torch.set_float32_matmul_precision("highest")
torch.set_grad_enabled(False)


def version():
    return f"PyTorch {torch.__version__}, TF32 off"


def synchronize():
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()


def device_for(threads):
    if threads == 0:
        return "cuda"
    torch.set_num_threads(threads)
    return "cpu"


def topk(keys, rows, k, threads):
    keys = torch.from_numpy(keys).reshape(rows, -1).to(device_for(threads))
    return lambda: torch.topk(keys, k).values


def encoder(weights, tokens, texts, layers, width, heads, vocabulary, threads):
    """PyTorch's own encoder layer, which takes its fused path here. The weights come in the order of model.Weights."""
    device, rest = device_for(threads), torch.from_numpy(weights)
    tokens = torch.from_numpy(tokens).reshape(texts, -1)

    def take(*shape):
        nonlocal rest
        size = torch.Size(shape).numel()
        taken, rest = rest[:size].reshape(shape), rest[size:]
        return taken.to(device)

    def fill(module):
        module.weight.copy_(take(*module.weight.shape[::-1]).t())
        module.bias.copy_(take(*module.bias.shape))

    table, positions = take(vocabulary, width), take(tokens.shape[1], width)
    stack = torch.nn.Sequential(torch.nn.LayerNorm(width, device=device))
    fill(stack[0])
    for _ in range(layers):
        layer = torch.nn.TransformerEncoderLayer(width, heads, 4 * width, 0.0, "gelu", batch_first=True, device=device)
        attention = layer.self_attn
        attention.in_proj_weight.copy_(take(width, heads, 3, width // heads).permute(2, 1, 3, 0).reshape(-1, width))
        attention.in_proj_bias.copy_(take(heads, 3, width // heads).permute(1, 0, 2).reshape(-1))
        for module in attention.out_proj, layer.linear1, layer.linear2, layer.norm1, layer.norm2:
            fill(module)
        stack.append(layer)
    stack.eval()
    gain = torch.full((width,), width**-0.5, device=device)

    def run():
        with torch.inference_mode():
            x = stack(functional.embedding(tokens.to(device), table) + positions)
            return functional.layer_norm(x.mean(1), (width,), gain)

    return run


def log_mel(samples, window, filters, hop, floor, threads):
    """As torchaudio computes it, but squaring the parts, which is faster than its abs."""
    samples, window, filters = (torch.from_numpy(x).to(device_for(threads)) for x in (samples, window, filters))
    filters = filters.reshape(-1, len(window) // 2 + 1).t().contiguous()

    def run():
        spectra = torch.stft(samples, len(window), hop, window=window, center=False, return_complex=True).t()
        power = spectra.real.square().addcmul_(spectra.imag, spectra.imag)
        return (power @ filters).clamp_(min=floor).log_()

    return run
