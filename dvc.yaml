# A stage depends on the data that it reads, its params, and work/code/STAGE.txt: the files that it
# imports, with their hashes. `validate` writes those lists, so new code needs no change here.
# Only `demo` and `scan` name the corpus; the others depend on the lists that `scan` makes of it.
stages:
  validate:
    cmd: python -m stages run validate
    deps: [pipeline, models, stages]
    params:
      - params.yaml:
    outs: [work/code]

  demo:
    cmd: python -m stages run demo
    deps: [work/code/demo.txt]
    params: [corpus, demo]
    outs: [data/demo]

  scan:
    cmd: python -m stages run scan
    # It hashes the corpus itself, on every run. DVC would miss a linked folder, and a file that is
    # overwritten by one of the same size and date.
    always_changed: true
    deps: [data/demo, work/code/scan.txt]
    params: [corpus]
    outs:
      # It also adds to media.jsonl, which travels by git and says which games have videos.
      - work/scan: {persist: true}

  speech:
    cmd: python -m stages run speech
    deps:
      - work/scan/games.parquet
      - work/scan/recordings.parquet
      - work/scan/speech-models.parquet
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
    deps: [work/scan/games.parquet, work/code/split.txt]
    params: [split]
    outs: [work/split.parquet]

  samples:
    cmd: python -m stages run samples
    deps:
      - work/scan/games.parquet
      - work/transcripts.parquet
      - work/code/samples.txt
    params: [samples]
    outs: [work/samples.parquet]

  pose:
    cmd: python -m stages run pose
    deps:
      - work/scan/media.parquet
      - work/code/pose.txt
    params: [pose]
    outs:
      - work/pose: {persist: true}

  lips:
    cmd: python -m stages run lips
    deps:
      - work/scan/games.parquet
      - work/scan/images.parquet
      - work/transcripts.parquet
      - work/pose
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
      - work/code/players.txt
    params: [players, samples.online]
    outs: [work/players]

  identities:
    cmd: python -m stages run identities
    deps:
      - work/scan/games.parquet
      - work/scan/images.parquet
      - work/players
      - work/code/identities.txt
    outs: [results/identities]

  windows:
    cmd: python -m stages run windows
    deps:
      - work/scan/games.parquet
      - work/samples.parquet
      - work/players
      - work/code/windows.txt
    params: [windows, samples.online]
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
      - work/code/features.txt
    params: [model.kind, model.visual, features, windows, samples.online]
    outs:
      # Empty unless the model takes image features. Pulled ones serve without their videos.
      - work/features: {persist: true}

  train:
    foreach: &tasks [sti, pcr, mpp]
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
        - work/code/train.txt
      # A model carries the settings that made its input.
      params: [model, train, pose, players, split, samples, windows, features]
      outs:
        - results/model/${item}
        - results/baseline/${item}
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
      - work/code/report.txt
    outs: [results/report.html]

metrics:
  - results/evaluate/sti/metrics.json
  - results/evaluate/pcr/metrics.json
  - results/evaluate/mpp/metrics.json

plots:
  - results/train/sti/plots: {x: step}
  - results/train/pcr/plots: {x: step}
  - results/train/mpp/plots: {x: step}
