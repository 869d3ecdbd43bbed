# premise-rank with detectron2's Faster R-CNN, on a CPU. From this folder:
#   micromamba create -f environment.yml    (or: conda env create -f environment.yml)
name: premise-rank
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12  # conda-forge has no CPU build of detectron2 for 3.11
  - detectron2=0.6=cpu*
  - pyarrow>=21,<26  # PyPI's build crashes beside conda-forge's grpcio: each brings its own RE2
  - pytorch>=2.10  # as in pyproject.toml, or pip would replace the one that detectron2 was built for
  - torchvision>=0.25
  - pip
  - pip:
      - .
