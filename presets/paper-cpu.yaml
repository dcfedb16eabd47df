# The paper's model on RoBERTa-base, trained as a CPU can afford: point `corpus` at your data.
# The keys that are not here take their defaults; `whom preset paper-cpu` prints them all.
version: 1
corpus: data/demo
pose:
  backend: alphapose
model:
  language_model: FacebookAI/roberta-base
  max_tokens: 192
train:
  warmup_epochs: 10
  epochs: 4
  learning_rate: 0.0001
  language_learning_rate: 4e-5
  schedule: linear
  frozen_layers: 6
