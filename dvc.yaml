# Each stage lists the params and the code that shape its output, and no more.
# Only `demo` and `scan` name the corpus; the others depend on the lists that `scan` makes of it.
stages:
  validate:
    cmd: python -m stages run validate
    params:
      - params.yaml:
    outs:
      - work/valid.txt

  demo:
    cmd: python -m stages run demo
    deps: [work/valid.txt, stages/demo.py, pipeline/sources/demo]
    params: [corpus, demo]
    outs: [data/demo]

  scan:
    cmd: python -m stages run scan
    deps:
      - work/valid.txt
      - ${corpus}
      - stages/scan.py
      - pipeline/corpus/scan
      - pipeline/corpus
      - pipeline/base/text
    outs:
      # Both persist, so that a game whose video is on another machine keeps its poses.
      - work/scan: {persist: true}
      - work/media.parquet: {persist: true, cache: false}

  transcripts:
    cmd: python -m stages run transcripts
    deps:
      - work/scan/games.parquet
      - work/scan/aliases.parquet
      - work/scan/transcripts.parquet
      - stages/transcripts.py
      - pipeline/talk/transcripts
      - pipeline/corpus
      - pipeline/base/text
    outs: [work/transcripts.parquet]

  split:
    cmd: python -m stages run split
    deps: [work/scan/games.parquet, stages/split.py, pipeline/corpus/split]
    params: [split]
    outs: [work/split.parquet]

  samples:
    cmd: python -m stages run samples
    deps:
      - work/scan/games.parquet
      - work/transcripts.parquet
      - stages/samples.py
      - pipeline/talk/samples
    params: [samples]
    outs: [work/samples.parquet]

  pose:
    cmd: python -m stages run pose
    deps:
      - work/media.parquet
      - stages/pose.py
      - pipeline/people/pose
      - pipeline/base/video
      - pipeline/base/skeleton.py
    params: [pose]
    outs:
      - work/pose: {persist: true}

  players:
    cmd: python -m stages run players
    deps:
      - work/scan/games.parquet
      - work/scan/anchors.parquet
      - work/pose
      - stages/players.py
      - pipeline/people/players
      - pipeline/inputs/settings.py
    params: [players, samples.online]
    outs: [work/players]

  identities:
    cmd: python -m stages run identities
    deps: [work/players, stages/identities.py, pipeline/results/identities]
    outs: [results/identities]

  windows:
    cmd: python -m stages run windows
    deps:
      - work/scan/games.parquet
      - work/samples.parquet
      - work/players
      - stages/windows.py
      - pipeline/inputs/windows
    params: [windows, samples.online]
    outs: [work/windows.parquet]

  features:
    cmd: python -m stages run features
    deps:
      - work/scan/games.parquet
      - work/scan/images.parquet
      - work/transcripts.parquet
      - work/samples.parquet
      - work/windows.parquet
      - stages/features.py
      - pipeline/inputs/features
      - pipeline/base/video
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
        - work/samples.parquet
        - work/windows.parquet
        - work/features
        - stages/train.py
        - stages/stored.py
        - models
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
        - work/samples.parquet
        - work/windows.parquet
        - work/features
        - stages/evaluate.py
        - stages/stored.py
        - pipeline/results/answers
        - models
      outs:
        - results/evaluate/${item}

  report:
    cmd: python -m stages run report
    deps:
      - results/evaluate
      - results/train
      - work/scan/games.parquet
      - work/split.parquet
      - work/players
      - work/windows.parquet
      - stages/report.py
      - pipeline/results/report
    outs: [results/report.html]

metrics:
  - results/evaluate/sti/metrics.json
  - results/evaluate/pcr/metrics.json
  - results/evaluate/mpp/metrics.json

plots:
  - results/train/sti/plots: {x: step}
  - results/train/pcr/plots: {x: step}
  - results/train/mpp/plots: {x: step}
