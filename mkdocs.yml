site_name: cyclone-zoo
site_dir: build/manual
use_directory_urls: false # so that the built pages also open from disk
strict: true
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
exclude_docs: /site/hooks.py
hooks: [docs/site/hooks.py]
extra_css: [site/manual.css]

theme:
  name: material
  font: false # the theme would fetch its fonts from another host
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Light}

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            docstring_section_style: list
            docstring_options: {returns_multiple_items: false}

nav:
  - Start: index.md
  - Tutorials:
      - tutorials/estimate.md
      - tutorials/compare.md
      - tutorials/plugin.md
      - glossary.md
  - Estimating:
      - The shipped model: hurricane.md
      - fetching.md
      - watching.md
      - estimating.md
      - inspection.md
  - Data:
      - data.md
      - imagery.md
      - tracks.md
  - Experiments:
      - strategies.md
      - targets.md
      - scoring.md
      - report.md
      - history.md
      - scale.md
  - Methods:
      - models.md
      - tong2023.md
      - olander2021.md
      - dvorak.md
      - relations.md
  - Extending:
      - plugins.md
      - architecture.md
  - Python reference:
      - reference/workflows.md
      - reference/pictures.md
      - reference/plugins.md
      - reference/helpers.md
