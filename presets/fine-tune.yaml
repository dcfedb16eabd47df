# Fine-tunes the ready model on your corrected answers: see docs/your-recording.md.
# The keys that are not here take their defaults; `whom preset fine-tune` prints them all.
version: 1
corpus: data/demo
split:
  test: 0.0
  val: 0.0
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
  epochs: 4
  select_by: loss
  batch_size: 32
  learning_rate: 0.001
  language_learning_rate: 0.0
  schedule: linear
  precision: fp32
  init: ready
