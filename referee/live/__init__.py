"""The threads that run a camera through the pipeline and the recorder, and hand the results to the server."""
