PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint bench gpu-check

demo: .venv/.runtime
	$(BIN)/python examples/draw_samples.py models/samples
	$(BIN)/signkiosk predict models/samples --top 1
	$(BIN)/signkiosk bench
	@$(MAKE) --no-print-directory models/letters.signkiosk models/words.signkiosk models/dictionary.signkiosk
	$(BIN)/signkiosk predict models/samples --top 1 --model models/letters.signkiosk --allow a-z
	$(BIN)/signkiosk bench --model models/letters.signkiosk

# Three workers keep two cores busy while tests wait, so their libraries keep to one thread.
test: .venv/.workstation
	OMP_NUM_THREADS=1 TF_NUM_INTRAOP_THREADS=1 TF_NUM_INTEROP_THREADS=1 $(BIN)/python -m pytest -n 3 --dist worksteal

lint: .venv/.workstation
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv-peers/.ready models/letters.signkiosk models/words.signkiosk
	$(BIN)/python -m benchmarks.speed

# TensorFlow's cuDNN and onnxruntime's overwrite each other, so each has an environment of its own.
gpu-check:
	test -d .venv-gpu-train || $(PYTHON) -m venv .venv-gpu-train
	.venv-gpu-train/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[cpu,train]' 'tensorflow[and-cuda]'
	.venv-gpu-train/bin/python -m benchmarks.gpu train
	.venv-gpu-train/bin/python -m benchmarks.training_times
	test -d .venv-gpu-run || $(PYTHON) -m venv .venv-gpu-run
	.venv-gpu-run/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[gpu,train,dev]'
	.venv-gpu-run/bin/python -m pytest tests/test_gpu.py -rs
	.venv-gpu-run/bin/python -m benchmarks.gpu

models/dictionary.signkiosk: export/signkiosk_export/shipped/words.head

models/%.signkiosk: export/signkiosk_export/shipped/%.head .venv/.workstation
	$(BIN)/signkiosk export $* --out $@

.venv/.runtime: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(PIP) --editable '.[cpu]'
	touch $@

.venv/.workstation: .venv/.runtime
	$(PIP) --editable '.[cpu,train,dask,dev]'
	touch $@

# MediaPipe brings a second OpenCV, so the peers have an environment of their own.
.venv-peers/.ready: benchmarks/peers/requirements.txt
	test -d .venv-peers || $(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	.venv-peers/bin/python -m pip download --quiet --dest .venv-peers --no-deps --python-version 3.12 \
		--platform manylinux_2_28_x86_64 mediapipe==0.10.21
	.venv-peers/bin/python -m benchmarks.peers.lite_models .venv-peers/mediapipe-0.10.21-*.whl
	touch $@
