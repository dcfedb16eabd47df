# Rebuilds the ready model from public data: see docs/ready.md.
# The keys that are not here take their defaults; `whom preset ready` prints them all.
version: 1
corpus: data/corpora
samples:
  context_before: 10
  context_after: 10
  sti_lines: all
  everyone: true
  nobody: true
  absent: true
model:
  kind: reader
  language_model: FacebookAI/roberta-base
  reader:
    planted_share: 1.0
    reply_model: sentence-transformers/all-MiniLM-L6-v2
  pointer:
    name_draws: 3
train:
  warmup_epochs: 3
  epochs: 3
  select_by: loss
  batch_size: 64
  learning_rate: 0.003
  language_learning_rate: 0.0001
  schedule: linear
  precision: fp32
