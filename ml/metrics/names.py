"""The metrics' keys and names, in the order in which every table shows them."""

METRICS: dict[str, str] = {
    "bleu1": "BLEU-1",
    "bleu2": "BLEU-2",
    "bleu3": "BLEU-3",
    "bleu4": "BLEU-4",
    "rouge_l": "ROUGE-L",
    "meteor": "METEOR",
    "cider": "CIDEr",
    "semantic": "Semantic",
    "image_match": "Image match",
}
