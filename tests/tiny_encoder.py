def save_tiny_encoder(folder, seed=0, layers=1):
    """A real SigLIP with random weights: quick, and alike pictures still get alike vectors."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast, SiglipConfig, SiglipImageProcessor, SiglipModel, SiglipProcessor

    alphabet = ["<pad>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    SiglipProcessor(
        SiglipImageProcessor(size={"height": 32, "width": 32}),
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", model_input_names=["input_ids"]),
    ).save_pretrained(folder)

    torch.manual_seed(seed)
    tower = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": layers, "num_attention_heads": 2}
    text = {"vocab_size": len(alphabet), "max_position_embeddings": 48, "bos_token_id": None, "eos_token_id": None}
    config = SiglipConfig(text_config=tower | text, vision_config=tower | {"image_size": 32, "patch_size": 16})
    SiglipModel(config).save_pretrained(folder)
    return folder
