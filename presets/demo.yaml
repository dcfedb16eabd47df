# The demo: simulated games and a small model, for a first run on a laptop.
# To swap in other settings, copy a file from presets/ over params.yaml.
version: 1

corpus: data/demo            # a folder, or a name in local.yaml; data/demo is generated, and synthetic

tasks: [sti, pcr, mpp]       # those to train and score

demo:                        # read only when the corpus is data/demo
  seed: 0
  games: 30
  rendered_games: 2          # these are videos; the others are AlphaPose results
  lines: 120                 # per game

speech:                      # for games with a recording and no transcript; needs the speech extra
  model: openai/whisper-small  # a Hub name or a folder
  revision: null             # of that model on the Hub; null: the commit that whom pins for it, or main
  language: null             # a code such as en; null: detected from the first speech
  microphones: auto          # each: every channel or track is one person's; shared: mix them; auto: by their levels

pose:
  backend: builtin           # builtin, or alphapose: your own install, named in local.yaml
  fps: 2.5                   # frames a second taken from each video

lips:
  check_order: true          # warn where lips disagree with the order of the players in games.csv

players:
  buffer: last_seen          # for a player who is offscreen: last_seen, reference or off

identities:
  share_faces: false         # true: `dvc push` sends the video frames under the contact sheets

split:                       # for games that games.csv gives no split
  seed: 0
  test: 0.2
  val: 0.1

samples:
  context_before: 2          # lines
  context_after: 2
  sti_lines: you             # you: lines with you or your; all: every labelled line
  everyone: false            # let STI answer Everyone
  nobody: false              # let STI answer Nobody: a back-channel, or talk to oneself
  absent: false              # let PCR answer Absent: someone who is not a player
  online: false              # use nothing from after the line's end

windows:                     # poses every 0.4 s
  length: 3.0                # seconds
  offset: -1.0               # seconds from the line's start to the first step
  shuffled: false            # a control: each sample gets the poses of another line of its speaker

features:                    # read only when model.visual asks for them
  frame_model: facebook/dinov2-small
  frame_revision: null       # as model.revision
  crop_model: openai/clip-vit-base-patch32
  crop_revision: null

model:
  kind: pointer              # reader, pointer, paper or turns
  language_model: sentence-transformers/all-MiniLM-L6-v2  # a Hub name or a folder
  revision: null             # on the Hub; null is the commit that whom pins, or else main
  max_tokens: 512            # the language model reads the nearest lines that fit
  visual: keypoints          # keypoints, none, frames, mvit or crops
  gaze: true                 # the head's keypoints
  gesture: true              # the arms' keypoints
  scoring_precision: fp32    # fp32, or auto: faster on a CPU with bf16, and less exact
  additions: {}              # your own cues and kinds: see docs/extending.md
  pointer:
    hidden_size: 64
    name_draws: 1            # how many sets of names a prediction is averaged over
  reader:
    layers: 8                # how many of its layers read the talk
    components: 128          # of their states, that the heads are given
    hidden_size: 64
    members: 3               # heads that are trained apart, and averaged
    recognised_share: 0.4    # of talks, also learnt in lower case and without punctuation
    planted_share: 0.0       # of talks, also learnt among lines of another talk; needs reply_model
    reply_model: null        # a sentence encoder, trained to link replies; sti then reads with it
    reply_revision: null     # as model.revision
    reply_epochs: 2          # with that encoder learning, after train.warmup_epochs without
  paper:
    max_players: 6
    point_size: 32
    hidden_size: 128
    feedforward_size: 256
    heads: 4
    visual_layers: 2
    fusion_layers: 1

train:
  seed: 0
  warmup_epochs: 10          # first, without the language model
  epochs: 1                  # then with it
  patience: null             # stop after this many epochs with no better one
  select_by: loss            # accuracy or loss, on the validation games
  batch_size: 16
  learning_rate: 1.0e-3
  language_learning_rate: 5.0e-5  # 0 freezes the language model
  schedule: linear           # constant, or linear: up for a tenth of the steps, then down to 0
  frozen_layers: 3           # the language model's lowest layers, with its embeddings
  permute: true              # rename the players on every draw
  mirror: true               # mirror half the draws (paper; pointer is symmetric)
  precision: auto            # auto (mixed where that is faster), fp32, bf16 or fp16
  init: null                 # a model folder to fine-tune
