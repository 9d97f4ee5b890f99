"""Referees Nerts from an overhead camera, and keeps its score."""

import os

# ONNX Runtime writes a device id and starts its uploader as it is imported, so this must come before any module here.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A missing camera is retried every second, and OpenCV would warn on the terminal each time.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
# NumPy's products here are small, and on a busy machine its threads spin for each other: fifty times slower.
# Limiting them later walks the loaded libraries, which deadlocks with an import on another thread.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# OpenCV's threads spin too, which adds half to the cost of a count and makes it no quicker.
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
# Huge pages would make the gaps between NumPy's arrays take up memory too.
os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
