from tests.tiny_sentence_encoder import byte_tokenizer

TEMPLATE = (
    "{% for message in messages %}{% for part in message.content %}"
    "{{ '<image>' if part.type == 'image' else part.text }}{% endfor %}<end>{% endfor %}"
)


def save_tiny_vision_language(folder, question="", answers=()):
    """A real LLaVA, with random weights but for the `answers` to `question`: pairs of a picture and a text."""
    import torch
    import transformers as hf

    tokenizer = byte_tokenizer(eos_token="<end>", extra_special_tokens={"image_token": "<image>"})
    pictures = hf.SiglipImageProcessor(size={"height": 16, "width": 16})
    choices = {"vision_feature_select_strategy": "full"}
    processor = hf.LlavaProcessor(pictures, tokenizer, patch_size=16, chat_template=TEMPLATE, **choices)
    processor.save_pretrained(folder)

    torch.manual_seed(0)
    tower = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    ids = {"pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id}
    config = hf.LlavaConfig(
        vision_config=hf.SiglipVisionConfig(image_size=16, patch_size=16, **tower),
        text_config=hf.LlamaConfig(vocab_size=len(tokenizer), **tower, **ids),
        image_token_index=tokenizer.image_token_id,
        vision_feature_layer=-1,
        **choices,
    )
    model = hf.LlavaForConditionalGeneration(config)
    if answers:
        prompt = f"<image>{question}<end>"
        texts = [f"{prompt}{text}<end>" for _picture, text in answers]
        batch = processor([picture for picture, _text in answers], texts, padding=True, return_tensors="pt")
        labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
        labels[:, : len(tokenizer(prompt)["input_ids"])] = -100
        optimiser = torch.optim.Adam(model.parameters(), 0.01)
        for _ in range(120):
            optimiser.zero_grad()
            model(**batch, labels=labels).loss.backward()
            optimiser.step()
    model.save_pretrained(folder)
    return folder
