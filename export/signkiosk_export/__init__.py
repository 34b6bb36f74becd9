"""Run folder to model file: conversion to ONNX, graph tuning and the parity check."""
