"""Bundles on disk: finding and opening them, their caches, their bookkeeping and safe writes."""
