version: 2

models:
  - name: uplift_publication
    description: What to publish and where, as JSON.
