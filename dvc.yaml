# A stage depends on the data that it reads, and on what `validate` lists for it: work/settings has
# the sections of params.yaml with their defaults filled in, and work/code the code that it imports.
# Only `scan` reads the corpus's names and hashes; the others depend on the lists that it makes.
stages:
  validate:
    cmd: python -m stages run validate
    # DVC cannot see which whom is installed.
    always_changed: true
    params:
      - params.yaml:
    outs: [work/code, work/settings]

  demo:
    cmd: python -m stages run demo
    deps:
      - work/settings/corpus.json
      - work/settings/demo.json
      - work/code/demo.txt
    outs: [data/demo]

  scan:
    cmd: python -m stages run scan
    # It hashes the corpus itself, on every run. DVC would miss a linked folder, and a file that is
    # overwritten by one of the same size and date.
    always_changed: true
    deps: [data/demo, work/settings/corpus.json, work/code/scan.txt]
    outs:
      # It also adds to media.jsonl, which travels by git and says which games have videos.
      - work/scan: {persist: true}

  speech:
    cmd: python -m stages run speech
    deps:
      - work/scan/games.parquet
      - work/scan/recordings.parquet
      - work/scan/speech-models.parquet
      - work/settings/speech.json
      - work/code/speech.txt
    outs:
      # Empty unless a game has only a recording. Pulled ones serve without their recordings.
      - work/speech: {persist: true}

  transcripts:
    cmd: python -m stages run transcripts
    deps:
      - work/scan/games.parquet
      - work/scan/aliases.parquet
      - work/scan/transcripts.parquet
      - work/speech
      - work/code/transcripts.txt
    outs: [work/transcripts.parquet]

  split:
    cmd: python -m stages run split
    deps:
      - work/scan/games.parquet
      - work/settings/split.json
      - work/code/split.txt
    outs: [work/split.parquet]

  samples:
    cmd: python -m stages run samples
    deps:
      - work/scan/games.parquet
      - work/transcripts.parquet
      - work/settings/samples.json
      - work/code/samples.txt
    outs: [work/samples.parquet]

  pose:
    cmd: python -m stages run pose
    deps:
      - work/scan/media.parquet
      - work/settings/pose.json
      - work/code/pose.txt
    outs:
      - work/pose: {persist: true}

  lips:
    cmd: python -m stages run lips
    deps:
      - work/scan/games.parquet
      - work/scan/images.parquet
      - work/transcripts.parquet
      - work/pose
      - work/settings/lips.json
      - work/code/lips.txt
    outs:
      - work/lips: {persist: true}

  players:
    cmd: python -m stages run players
    deps:
      - work/scan/games.parquet
      - work/scan/anchors.parquet
      - work/pose
      - work/lips
      - work/settings/players.json
      - work/settings/samples.online.json
      - work/code/players.txt
    outs: [work/players]

  identities:
    cmd: python -m stages run identities
    deps:
      - work/scan/games.parquet
      - work/scan/images.parquet
      - work/players
      - work/settings/identities.json
      - work/code/identities.txt
    outs: [results/identities]

  windows:
    cmd: python -m stages run windows
    deps:
      - work/scan/games.parquet
      - work/transcripts.parquet
      - work/samples.parquet
      - work/players
      - work/settings/windows.json
      - work/settings/samples.online.json
      - work/code/windows.txt
    outs: [work/windows.parquet]

  features:
    cmd: python -m stages run features
    deps:
      - work/scan/games.parquet
      - work/scan/images.parquet
      - work/scan/feature-models.parquet
      - work/transcripts.parquet
      - work/samples.parquet
      - work/windows.parquet
      - work/settings/images.json
      - work/settings/features.json
      - work/settings/windows.json
      - work/settings/samples.online.json
      - work/code/features.txt
    outs:
      # Empty unless the model takes image features. Pulled ones serve without their videos.
      - work/features: {persist: true}

  baseline:
    foreach: &tasks [sti, pcr, mpp]
    do:
      cmd: python -m stages run baseline ${item}
      deps:
        - work/scan/games.parquet
        - work/split.parquet
        - work/transcripts.parquet
        - work/samples.parquet
        - work/windows.parquet
        - work/features
        - work/settings/baseline.${item}.json
        - work/settings/samples.json
        - work/code/baseline.txt
      outs:
        - results/baseline/${item}
        - results/train-baseline/${item}

  train:
    foreach: *tasks
    do:
      cmd: python -m stages run train ${item}
      deps:
        - work/scan/games.parquet
        - work/split.parquet
        - work/transcripts.parquet
        - work/samples.parquet
        - work/windows.parquet
        - work/features
        - work/scan/training-models.parquet
        - work/settings/tasks.${item}.json
        - work/settings/model.json
        - work/settings/train.json
        # A model carries the settings that made its input.
        - work/settings/pose.json
        - work/settings/players.json
        - work/settings/split.json
        - work/settings/samples.json
        - work/settings/windows.json
        - work/settings/features.json
        - work/code/train.txt
      outs:
        - results/model/${item}
        - results/train/${item}

  evaluate:
    foreach: *tasks
    do:
      cmd: python -m stages run evaluate ${item}
      deps:
        - results/model/${item}
        - results/baseline/${item}
        - work/scan/games.parquet
        - work/split.parquet
        - work/transcripts.parquet
        - work/samples.parquet
        - work/windows.parquet
        - work/features
        - work/code/evaluate.txt
      outs:
        - results/evaluate/${item}

  report:
    cmd: python -m stages run report
    deps:
      - results/evaluate
      - results/train
      - work/scan/games.parquet
      - work/split.parquet
      - work/transcripts.parquet
      - work/players
      - work/windows.parquet
      - work/settings
      - work/code/report.txt
    outs: [results/report.html]

metrics:
  - results/evaluate/sti/metrics.json
  - results/evaluate/pcr/metrics.json
  - results/evaluate/mpp/metrics.json
  - results/train/sti/metrics.json
  - results/train/pcr/metrics.json
  - results/train/mpp/metrics.json
  - results/train-baseline/sti/metrics.json
  - results/train-baseline/pcr/metrics.json
  - results/train-baseline/mpp/metrics.json

plots:
  - results/train/sti/plots: {x: step}
  - results/train/pcr/plots: {x: step}
  - results/train/mpp/plots: {x: step}
  - results/evaluate/sti/confusion.png
  - results/evaluate/pcr/confusion.png
  - results/evaluate/mpp/confusion.png
