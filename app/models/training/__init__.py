"""Fine-tuning a pretrained encoder. Only this package imports PyTorch."""
