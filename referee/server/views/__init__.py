"""The routes, one blueprint for each part of the dashboard."""
