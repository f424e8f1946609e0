"""Pipelines of the real diffusers library, tiny and with random weights, saved as a user would have them."""

from .processes import COMFYUI


def build(folder):
    """Writes generate/, edit/, sd/ and lora.safetensors."""
    import diffusers
    import safetensors.torch
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = transformers.Qwen2Tokenizer.from_pretrained(COMFYUI / "comfy/text_encoders/qwen25_tokenizer")
    text = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text |= {"num_key_value_heads": 2, "initializer_range": 0.3}
    text["rope_parameters"] = {"rope_type": "default", "rope_theta": 1e6, "mrope_section": [1, 1, 2]}
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 16}
    sizes = {"num_layers": 2, "attention_head_dim": 16, "num_attention_heads": 1, "axes_dims_rope": (8, 4, 4)}
    transformer = diffusers.QwenImageTransformer2DModel(in_channels=16, out_channels=4, joint_attention_dim=16, **sizes)
    for weight in transformer.parameters():
        if weight.ndim > 1:  # large enough for the prompt to show
            torch.nn.init.normal_(weight, std=1.5 / weight.shape[1] ** 0.5)
    parts = {
        "scheduler": diffusers.FlowMatchEulerDiscreteScheduler(),
        "vae": diffusers.AutoencoderKLQwenImage(
            base_dim=2, z_dim=4, num_res_blocks=1, latents_mean=[0.0] * 4, latents_std=[1.0] * 4
        ),
        "text_encoder": transformers.Qwen2_5_VLForConditionalGeneration(
            transformers.Qwen2_5_VLConfig(text_config=text, vision_config=vision)
        ),
        "tokenizer": tokenizer,
        "transformer": transformer,
    }
    diffusers.QwenImagePipeline(**parts).save_pretrained(folder / "generate")
    processor = transformers.Qwen2VLProcessor(
        transformers.Qwen2VLImageProcessor(), tokenizer, transformers.Qwen2VLVideoProcessor()
    )
    diffusers.QwenImageEditPlusPipeline(processor=processor, **parts).save_pretrained(folder / "edit")
    layer = "transformer.transformer_blocks.0.attn.to_v"
    lora = {f"{layer}.lora_A.weight": torch.randn(2, 16), f"{layer}.lora_B.weight": torch.randn(16, 2)}
    safetensors.torch.save_file(lora, folder / "lora.safetensors")

    small = {"block_out_channels": (8,), "norm_num_groups": 4, "layers_per_block": 1}
    blocks = {"down_block_types": ("CrossAttnDownBlock2D",), "up_block_types": ("CrossAttnUpBlock2D",)}
    clip = transformers.CLIPTextConfig(hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=1)
    diffusers.LatentConsistencyModelPipeline(
        vae=diffusers.AutoencoderKL(**small),
        text_encoder=transformers.CLIPTextModel(clip),
        tokenizer=transformers.CLIPTokenizer.from_pretrained(COMFYUI / "comfy/sd1_tokenizer", model_max_length=77),
        unet=diffusers.UNet2DConditionModel(
            sample_size=4, cross_attention_dim=8, time_cond_proj_dim=8, attention_head_dim=2, **small, **blocks
        ),
        scheduler=diffusers.LCMScheduler(),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder / "sd")
    return folder


def settings(folder):
    return {
        "generator": "diffusers",
        "image_models": {"diffusers": str(folder / "generate"), "diffusers-edit": str(folder / "edit")},
    }
