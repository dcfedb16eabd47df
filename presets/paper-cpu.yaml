# The paper's model on RoBERTa-base, trained as a CPU can afford: point `corpus` at your data.
# The keys that are not here take their defaults; `whom preset paper-cpu` prints them all.
version: 1
corpus: data/demo
pose:
  backend: alphapose
model:
  language_model: FacebookAI/roberta-base
  max_tokens: 128
train:
  warmup_epochs: 10
  epochs: 5
  batch_size: 8
  learning_rate: 0.0003
  language_learning_rate: 2.5e-5
  schedule: linear
  frozen_layers: 3
