"""The twins of learning.cpp."""
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.optim.adam import adam as adam_step
from twins import twin


@twin("attention_softmax")
def attention_softmax(scores: Tensor) -> Tensor:
    return (scores * 0.125).softmax(-1)


@twin("residual_rms_norm")
def residual_rms_norm(x: Tensor, residual: Tensor, gain: Tensor) -> tuple[Tensor, Tensor]:
    h = x + residual
    return h, F.rms_norm(h, gain.shape, gain, 1e-5)


@twin("bias_gelu")
def bias_gelu(x: Tensor, bias: Tensor) -> Tensor:
    return F.gelu(x + bias, approximate="tanh")


@twin("cross_entropy_gradient")
def cross_entropy_by_autograd(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    gradient, loss = torch.func.grad_and_value(F.cross_entropy)(logits, labels)
    return loss, gradient


@twin("cross_entropy_gradient")
def cross_entropy_by_formula(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    logs = logits.log_softmax(1)
    loss, gradient = F.nll_loss(logs, labels), logs.exp_()
    gradient[torch.arange(len(labels), device=labels.device), labels] -= 1
    return loss, gradient.div_(len(labels))


@twin("cross_entropy_gradient")
def cross_entropy_by_mask(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    hot = torch.arange(logits.shape[1], device=labels.device) == labels[:, None]
    return F.cross_entropy(logits, labels), (logits.softmax(1) - hot.to(logits.dtype)) / len(labels)


@twin("small_mlp")
def small_mlp(x: Tensor, w1: Tensor, b1: Tensor, w2: Tensor, b2: Tensor, w3: Tensor, b3: Tensor) -> Tensor:
    return torch.addmm(b3, torch.addmm(b2, torch.addmm(b1, x, w1).relu_(), w2).relu_(), w3)


@twin("adam")
def adam(g: Tensor, w: Tensor, m: Tensor, v: Tensor) -> tuple[Tensor, ...]:
    m.lerp_(g, 0.1)
    v.mul_(0.999).addcmul_(g, g, value=0.001)
    return w.addcdiv_(m, (v / (1 - 0.999**10)).sqrt_().add_(1e-8), value=-1e-3 / (1 - 0.9**10)), m, v


@twin("adam", compiles=False)
def fused_adam(g: Tensor, w: Tensor, m: Tensor, v: Tensor) -> tuple[Tensor, ...]:
    """What torch.optim.Adam(fused=True) calls."""
    adam_step([w], [g], [m], [v], [], [w.new_full((), 9)], fused=True, lr=1e-3, beta1=0.9, beta2=0.999, eps=1e-8,
              weight_decay=0, amsgrad=False, maximize=False)
    return w, m, v


@twin("batch_norm")
def batch_norm(x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    return F.batch_norm(x, None, None, gain, bias, training=True)


@twin("channels_last")
def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last).permute(0, 2, 3, 1)


@twin("swiglu")
def swiglu(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, 1)
    return F.silu(gate).mul_(up)


@twin("layer_norm_backward")
def layer_norm_backward(dy: Tensor, x: Tensor, centre: Tensor, inverse_deviation: Tensor,
                        gain: Tensor) -> tuple[Tensor, ...]:
    """What autograd calls. Of the bias it needs only the shape and type."""
    return tuple(torch.ops.aten.native_layer_norm_backward(dy, x, gain.shape, centre[:, None], inverse_deviation[:, None],
                                                           gain, gain, [True] * 3))


@twin("prepare_images")
def prepare_images(pixels: Tensor, centre: Tensor, deviation: Tensor) -> Tensor:
    x = pixels.permute(0, 3, 1, 2).to(centre.dtype, memory_format=torch.contiguous_format)
    return x.sub_(centre[:, None, None]).div_(deviation[:, None, None])
