"""Run folder to model file: conversion to ONNX, graph tuning and the parity check."""

import os

import signkiosk  # noqa: F401 - it turns onnxruntime's telemetry off, which must come before any import of that

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
