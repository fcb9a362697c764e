def save_tiny_backbone(folder, seed=0, architecture="test_resnet"):
    """A real timm network with random weights, laid out as on the hub."""
    import timm
    import torch
    from timm.models._hub import save_for_hf

    torch.manual_seed(seed)
    save_for_hf(timm.create_model(architecture), folder, safe_serialization=True)
    return folder
