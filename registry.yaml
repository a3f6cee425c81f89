# The catalogue. A registry.yaml in your working folder adds to it: see docs/strategies.md.

features:
  ir-128: {use: image, pixels: 128, width_km: 1040, magnify: 2}
  ir-224: {use: image, pixels: 224, width_km: 800}
  rings: {use: rings}
  position: {use: position}
  rings-history: {use: history, features: rings, means_hours: [8, 30]}
  dvorak: {use: dvorak, features: dvorak-measurements}
  aidt-inputs: {use: aidt-inputs, features: dvorak}
  dvorak-replayed: {use: dvorak, replay: true, about: "free of ADT's microwave revisions"}
  aidt-inputs-masked: {use: aidt-inputs, features: dvorak-replayed}
  adt-signs: {use: dvorak-signs, features: dvorak-replayed}
  adt-signs-history:
    use: history
    features: adt-signs
    columns: ["scene_*", "*_wind", "*_temp_c", deep_cloud, "eye_*"]
    means_hours: [2, 8, 30]
  adt-signs-peaks:
    use: history
    features: adt-signs
    columns: ["*_wind", eye_strength]
    means_hours: []
    max_hours: [12, 72]
  microwave-history: {use: history, features: microwave-score, means_hours: [2, 8, 30], max_hours: [12, 72]}
  adt-history:
    use: history
    features: [aidt-inputs-masked, position]
    columns: [raw_t, adjusted_raw_t, ci, "*_temp_c", "*_scene", eye_size, mw_score,
              shear_distance_km, band_points, "land_*", "*_kmh"]
    means_hours: [1, 3, 9, 24, 72]
    max_hours: [6, 24, 96]
  adt-rules-history:
    use: history
    features: dvorak-replayed
    columns: ["rule_*", rapid_weakening]
    means_hours: [8, 30]
  adt-lags:
    use: history
    features: aidt-inputs-masked
    columns: [final_t, ci, cloud_temp_c]
    means_hours: []
    lags_hours: [6, 12, 24, 48]
  signed-microwave-history:
    use: history
    features: {use: microwave-score, lowest: -100}
    means_hours: [0.5, 6, 30]
    max_hours: [12, 48]

  # For `best`: everything is measured around the centre that the picture itself shows.
  ir-core: {use: image, pixels: 96, width_km: 1040, magnify: 2.4, features: eye}
  eye-rings: {use: rings, features: eye}
  eye-rings-history: {use: history, features: eye-rings, means_hours: [8, 30]}
  eye-dvorak: {use: dvorak, over_land: true, features: {use: dvorak-measurements, features: eye}}
  eye-dvorak-history:
    use: history
    features: [eye-dvorak, eye]
    columns: [raw_t, "*_temp_c", symmetry_k, centre_score]
    means_hours: [8, 30]
  best-history:
    use: history
    features: best-frame
    columns: ["*.estimate_kt"]
    means_hours: [2, 5, 12, 30]
    lags_hours: [6, 12]
    max_hours: [24, 72]

  brief-history: {use: best-history, features: brief-frame}

  # For `hurricane`. None has a longitude or a date, which would tell the corpora apart.
  hurricane-history: {use: best-history, features: hurricane-frame}
  hurricane-size-history:
    use: history
    features: hurricane-frame
    columns: ["*.mslp_hpa", "*.rmw_nmi", "*.r34_nmi", "*.r50_nmi", "*.r64_nmi"]
    means_hours: [8, 30]
  dvorak-anywhere: {use: dvorak, over_land: true, features: dvorak-measurements}
  dvorak-history:
    use: history
    features: dvorak-anywhere
    columns: [raw_t, "*_temp_c", symmetry_k]
    means_hours: [8, 30]

models:
  best-frame:
    about: "the single-frame part of best: three stages of a pretrained ResNet-18"
    use: timm
    features: ir-core
    depth: 3
    epochs: 22
    batch_size: 32
    learning_rate: 2.0e-3
    loss: gaussian
    shift_km: 8
    shift_kelvin: 1.5
    rotations: 4
    crossfit: 5
  best-net:
    use: perceptron
    features: [best-frame, best-history, position, land-and-motion, eye-dvorak, eye-dvorak-history]
    epochs: 10
    dropout: 0.2
    weight_decay: 0.3
    favour_strong: 1
  best-trees:
    use: lightgbm
    features: [best-frame, best-history, position, land-and-motion, eye-dvorak, eye-dvorak-history,
               eye-rings, eye-rings-history]
    options: {extra_trees: true, feature_fraction: 0.15}
    favour_strong: 3
  best-sequence:
    use: attention
    features: [best-frame, position, eye-dvorak, eye]
    epochs: 6
    favour_strong: 1
  brief-frame:
    about: best-frame with a smaller view and fewer epochs
    use: best-frame
    features: {use: ir-core, pixels: 64}
    epochs: 8
    learning_rate: 3.0e-3
  brief-net:
    use: best-net
    features: [brief-frame, brief-history, position, land-and-motion, eye-dvorak, eye-dvorak-history]
  brief-sequence: {use: best-sequence, features: [brief-frame, position, eye-dvorak, eye]}
  hurricane-frame:
    about: the single-frame part of hurricane, taught to expect other satellites and bad centres
    use: timm
    features: {use: image, pixels: 96, width_km: 1040, magnify: 2.4}
    targets: [wind, pressure, rmw, r34, r50, r64]
    depth: 3
    epochs: 18
    batch_size: 32
    learning_rate: 2.0e-3
    loss: gaussian
    shift_km: 12
    shift_kelvin: 1.5
    degrade: 0.4
    crossfit: 5
    refit: true
    store: float16
  hurricane-net:
    use: perceptron
    features: [hurricane-frame, hurricane-history, hurricane-size-history, land-and-motion,
               dvorak-anywhere, dvorak-history]
    epochs: 10
    dropout: 0.15
    weight_decay: 0.3
    loss: gaussian
    favour_strong: 1
  hurricane-sequence:
    use: attention
    features: [hurricane-frame, land-and-motion, dvorak-anywhere, rings]
    epochs: 6
    step_hours: 6
    loss: gaussian
    favour_strong: 1
  climatology: {use: climatology, about: "the training storms' mean wind"}

  # Tong et al. 2023
  dcnn: {use: dcnn, features: ir-128, about: "the convolutional network of Tong et al. 2023"}
  vit: {use: vit, features: ir-224, about: "the Vision Transformer of Tong et al. 2023"}
  swin: {use: timm, backbone: swin_tiny_patch4_window7_224.ms_in1k, learning_rate: 2.0e-4, features: ir-224}
  deit: {use: timm, backbone: deit_tiny_patch16_224.fb_in1k, learning_rate: 3.0e-4, features: ir-224}

  # Olander et al. 2021
  adt:
    about: an ADT 8.2.1-style Dvorak analysis; needs no fitting
    use: adt
    features: [dvorak, surroundings]
  aidt-sv: {use: aidt-network, features: aidt-inputs, about: "AiDT before time weighting"}
  "aidt-{scene}-sv":
    grid: {scene: [eye, cdo, band, shear]}
    use: aidt-network
    features: {use: aidt-inputs, scene: "{scene}"}
  "aidt-{labels}":
    grid: {labels: {nocw: single, 1ncw: single-weighted, 262d: "262", gaussd: gaussian}}
    use: aidt-sv
    labels: "{labels}"

strategies:
  best:
    about: our most accurate strategy for imagery, with 90% intervals
    smooth: {fuse: [best-net, best-trees, best-sequence], with: mean}
    with: interval
  best-brief:
    about: nearly the accuracy of best, in a fifth of its time
    smooth: {fuse: [brief-net, brief-sequence], with: mean}
    with: interval
  hurricane-recipe:
    about: wind, pressure and size from one image network and the storm's past; shipped as hurricane
    smooth:
      smooth: {fuse: [hurricane-net, hurricane-sequence], with: mean}
      with: {use: inland, refit: true}
      features: [hurricane-frame, land-and-motion]
    with: {use: interval, refit: true}
    features: land-and-motion
    targets: [wind, pressure, rmw, r34, r50, r64]
  quick-net:
    about: a small network on the inner core, smoothed; trains in seconds
    smooth:
      use: dcnn
      features: {use: image, pixels: 64, width_km: 900, magnify: 2.4}
      epochs: 12
      batch_size: 32
    with: kalman
  quick:
    about: ring statistics, their history and position in LightGBM; try this first on new data
    use: lightgbm
    features: [rings, rings-history, position]
    options: {extra_trees: true, feature_fraction: 0.15}
    trees: 400

  # Published relations, as baselines. For another strategy, give them other `features`.
  quick-r34: {use: quick, targets: [wind, r34], about: "quick, with the radius of 34 kt winds"}
  courtney-knaff:
    about: pressure from the wind and r34 of quick, by Courtney and Knaff 2009
    use: courtney-knaff
    features: [quick-r34, surroundings]
    targets: [wind, pressure]
  chavas-knaff:
    about: the radius of maximum wind from the wind and r34 of quick, by Chavas and Knaff 2022
    use: chavas-knaff
    features: [quick-r34, surroundings]
    targets: [wind, rmw]
  willoughby:
    about: the usual radius of maximum wind for the wind of quick, by Willoughby et al. 2006
    use: willoughby
    features: [quick, surroundings]
    targets: [wind, rmw]
  quick-decay:
    about: quick at sea, and the decay of Kaplan and DeMaria 1995 over land
    smooth: quick
    with: kaplan-demaria
    features: surroundings
  quick-structure: {use: quick, targets: [wind, pressure, rmw], about: "quick, to set beside those"}

  # Tong et al. 2023: D is the DCNN and V the ViT, first as classifier and then as experts.
  D_D: {route: {by: dcnn, at_kt: [64]}, experts: dcnn}
  D_V: {route: {by: dcnn, at_kt: [64]}, experts: vit}
  V_D: {route: {by: vit, at_kt: [64]}, experts: dcnn}
  V_V: {route: {by: vit, at_kt: [64]}, experts: vit}
  V_D_D: {fuse: [V_D, dcnn], with: mean}
  "{strategy}_{smoother}":
    grid: {strategy: [dcnn, vit, D_D, V_D, V_D_D], smoother: [linear, gb, rf, mlp]}
    smooth: "{strategy}"
    with: "{smoother}"

  # Beyond that paper
  V_D_soft: {route: {by: vit, at_kt: [64], soft: true}, experts: dcnn}
  V_D_overlap: {route: {by: vit, at_kt: [64], overlap_kt: 15}, experts: dcnn}
  V_D_three: {route: {by: vit, at_kt: [50, 85], soft: true}, experts: dcnn}
  V_D_D_learned: {fuse: [V_D, dcnn], with: {use: sklearn, model: Ridge}}
  V_D_D_kalman: {smooth: V_D_D, with: kalman}
  V_D_D_reanalysis: {smooth: V_D_D, with: reanalysis}
  D_D_D: {fuse: [D_D, dcnn], with: mean}
  D_D_D_linear: {smooth: D_D_D, with: linear}

  # Olander et al. 2021. As in its appendices, the variants are compared before time weighting.
  aidt: {smooth: aidt-sv, with: average, about: "AiDT, of Olander et al. 2021"}
  aidt-mix:
    route: {column: scene_group}
    features: {use: scene-group, features: dvorak}
    experts:
      {eye: aidt-eye-sv, cdo: aidt-cdo-sv, band: aidt-band-sv, shear: aidt-shear-sv, default: aidt-sv}
  aidt-basin: {route: {column: basin}, experts: aidt-sv}
  aidt-basin-mix: {route: {column: basin}, experts: {each: aidt-mix, default: aidt-sv}}
  adt-best:
    about: the best that we can do with ADT's records, less what a later microwave pass revised
    use: lightgbm
    features: [aidt-inputs-masked, position, adt-history, adt-signs-history, adt-signs-peaks,
               adt-rules-history, adt-lags, signed-microwave-history, adt-tendencies]
    trees: 700
    leaves: 24
    learning_rate: 0.07
    options: {objective: huber, alpha: 6, extra_trees: true, feature_fraction: 0.12, min_data_in_leaf: 200}
    crossfit: 5
  adt-best-masked: {use: adt-best, about: "another name for adt-best"}
  aidt-masked:
    about: AiDT without the revised fields, on train and validation seasons
    smooth: {use: aidt-sv, features: aidt-inputs-masked, epochs: 40, schedule: cosine}
    with: average
    crossfit: 3
  aidt-history:
    about: a network over ADT's records and their history, less the revised fields
    use: perceptron
    features: [adt-signs, adt-signs-history, adt-signs-peaks]
    epochs: 8
    learning_rate: 0.01
    dropout: 0.2
    weight_decay: 0.1
    favour_strong: 1
    crossfit: 5
  aidt-microwave:
    about: aidt-history, with the microwave score on the rows that have one
    route: {column: microwave}
    features: microwave-score
    experts:
      scored:
        use: aidt-history
        features: [adt-signs, adt-signs-history, adt-signs-peaks, microwave-score, microwave-history]
      default: aidt-history
    crossfit: 5
  aidt-nhc-recipe:
    about: the mean of those two, without its lag and with 90% intervals; shipped as aidt-nhc
    smooth:
      smooth: {fuse: [aidt-history, aidt-microwave], with: mean}
      with: lead
    with: interval
  "aidt-{labels}-3":
    grid: {labels: [nocw, 1ncw, 262d, gaussd]}
    use: column
    features: "aidt-{labels}"
    name: "aidt-{labels}.three_bin_kt"
  "aidt-layers-{shape}":
    grid:
      shape:
        1x8: [8]
        1x16: [16]
        1x32: [32]
        1x64: [64]
        1x128: [128]
        2x32: [32, 32]
        3x32: [32, 32, 32]
        4x32: [32, 32, 32, 32]
        5x32: [32, 32, 32, 32, 32]
        6x32: [32, 32, 32, 32, 32, 32]
        3-mixed: [32, 64, 32]
        5-mixed: [32, 64, 32, 64, 32]
    use: aidt-sv
    hidden: "{shape}"
  "aidt-{labels}-layers-{shape}":
    grid:
      labels: [nocw, 262d]
      shape:
        1x8: [8]
        1x16: [16]
        1x32: [32]
        1x64: [64]
        1x128: [128]
        2x32: [32, 32]
        3x32: [32, 32, 32]
        4x32: [32, 32, 32, 32]
    use: "aidt-{labels}"
    hidden: "{shape}"

suites:
  demo:
    about: one strategy of each family, small enough for simulated storms
    members: [climatology, dcnn, D_D, D_D_D, D_D_D_linear]
    set: {ir-128.pixels: 64, dcnn.epochs: 12, dcnn.batch_size: 32}
  relations:
    about: published relations for pressure, size and inland decay, beside a learned model
    members: [quick-structure, courtney-knaff, chavas-knaff, willoughby, quick-decay]
  tong2023:
    about: the study of Tong et al. 2023, with settings that two cores can afford
    members: [dcnn, vit, D_D, D_V, V_D, V_V, V_D_D, "{strategy}_{smoother}",
              V_D_soft, V_D_D_learned, V_D_D_kalman, V_D_D_reanalysis]
  tong2023-exact:
    about: the same study with the paper's own settings and a full-size ViT, for a GPU
    members: [dcnn, vit, D_D, D_V, V_D, V_V, V_D_D, "{strategy}_{smoother}"]
    set:
      augment: paper
      balance_below_kt: 64
      pixel_scale: unit
      label_scale: minmax
      loss: mse
      optimiser: sgd
      schedule: constant
      rotations: 1
      epochs: 100
      magnify: 1
      width_km: 2220 # 20 degrees; what the pictures do not cover is missing
      dcnn.learning_rate: 0.001
      dcnn.width: 32
      dcnn.dense: 1000
      vit.learning_rate: 1.0e-4 # a pretrained ViT-Base diverges at the paper's 0.001
      vit.backbone: vit_base_patch16_224.augreg_in21k_ft_in1k
      vit.patch: 16
      vit.depth: null
  olander2021:
    about: the study of Olander et al. 2021
    members: [adt, aidt, aidt-sv, aidt-mix, aidt-basin, aidt-basin-mix, "aidt-{labels}", "aidt-{labels}-3"]
  olander2021-layers:
    about: that paper's sweeps over layers and units
    members: ["aidt-layers-{shape}", "aidt-{labels}-layers-{shape}"]

datasets:
  simulated: {simulate: {storms: 40}, about: "seeded simulated storms, for trying things out"}

weights:
  hurricane:
    about: wind, pressure and size from any supported imagery, each with a 90% interval
    package: zoo_weights
    folder: hurricane
    strategy: hurricane-recipe
    corpus: wpac-jtwc, nasa and wpac
    data: >-
      5,211 pictures of 212 West Pacific storms of 2000-2013, labelled with JTWC's and JMA's best tracks,
      and 3,084 hourly GOES pictures of 17 Atlantic and East Pacific storms, labelled with NHC's
    credit:
      - >-
        Digital Typhoon (National Institute of Informatics), with imagery and best track by the Japan
        Meteorological Agency. Its frames are published under CC BY 4.0, as doi:10.20783/DIAS.664. We
        used its website's JPEG renderings, for which we found no separate terms.
      - The NASA IMPACT tropical storm wind data set (Maskey et al. 2020, CC BY 4.0).
      - Best tracks by the Joint Typhoon Warning Center and NOAA's National Hurricane Center.
    scores:
      - RMSE and bias of the 1-minute wind in knots, and the share inside the 90% interval.
      - "Out of fold: 9.2, +0.2, 88%."
      - "West Pacific: 9.1, +0.9, 89%."
      - "East and Central Pacific: 8.2, +0.7, 89%."
      - "Atlantic, three storms: 13.5, -8.9, 71%."
      - "No position, three storms: 11.3, -2.8, 83%."
      - "Estimated as a depression: 4.6, +0.5, 98%."
      - "As a tropical storm: 9.6, -0.5, 85%."
      - "As category 1: 9.8, +0.1, 90%."
      - "As category 2: 9.6, +0.1, 87%."
      - "As category 3: 9.0, +1.4, 89%."
      - "As category 4: 8.6, +2.2, 92%."
      - "As category 5: 8.4, +2.4, 93%."
      - "Truly category 5: 9.2, -5.4, 95%."
      - "After a rise of 30 kt in 24 hours: 10.4, -3.8, 86%."
      - "Over land: 8.6, +0.3, 91%."
      - "In the 24 hours after landfall: 8.7, -0.3, 91%."
      - "On 47 other West Pacific storms, of 2014-2015: 9.0, +3.6, 87%."
      - "On 5 other Atlantic and East Pacific storms: 6.0, -2.2, 100%."
    limits:
      - It has seen only three Atlantic storms, which out of fold read 9 kt low and 10 hPa high.
      - The Indian Ocean and the southern hemisphere are untested. Rows from there are marked.
      - It has seen nothing above 170 kt, few depressions, and few storms far inland.
      - JMA gives no wind below 35 kt, so a depression's 10-minute wind is held to its 1-minute wind.
      - A radius is split into quadrants mostly by motion and latitude, and not by the picture.
      - The temperature scales of its pictures were measured by us, not published.
      - Research guidance, not an official warning.
    sha256: 4fb3f293172809357d3d6f11abffec21d4897d409cfe197f7d3ddc3732ed1c96
  aidt-nhc:
    about: corrects an ADT listing from the Atlantic or East Pacific, in 1-minute knots with a 90% interval
    package: zoo_weights
    folder: aidt-nhc
    strategy: aidt-nhc-recipe
    corpus: adt
    data: 60,747 operational ADT 8 records of 242 storms of 2012-2018, over sea and from 30 kt, labelled with HURDAT2
    credit: ADT by UW-CIMSS and NOAA NESDIS; HURDAT2 by NOAA's National Hurricane Center
    scores:
      - RMSE and bias in knots, with ADT's own in brackets, and the share inside the 90% interval.
      - "Out of fold: 8.9 (11.8), +1.1 (-2.5), 89%."
      - "Atlantic: 9.2 (13.0), +0.9 (-5.0), 87%."
      - "East Pacific: 8.8 (10.8), +1.2 (-0.7), 90%."
      - "Depressions: 9.1 (7.2), +7.6 (+2.3), 78%."
      - "Tropical storms: 7.9 (10.9), +1.3 (-3.5), 92%."
      - "Category 1: 10.9 (15.4), -3.1 (-5.9), 85%."
      - "Category 2: 10.6 (14.8), -0.4 (+0.5), 87%."
      - "Category 3: 10.5 (13.6), -0.1 (+1.3), 89%."
      - "Category 4: 7.2 (9.9), -1.4 (-1.3), 95%."
      - "Category 5: 13.3 (19.0), -5.8 (-12.7), 91%."
      - "After a rise of 30 kt in 24 hours: 12.3 (15.6), -2.7 (-4.8), 84%."
      - "On 16,612 records of 89 other storms, of 2019-2020: 9.2 (11.2), +2.4 (-2.3), 87%."
      - "On those, after a rise of 30 kt in 24 hours: 12.8 (12.0), +0.9 (-2.9), 81%."
    limits:
      - This is not the operational AiDT, but a network like it that also sees the storm's past records.
      - It recomputes T-numbers and CI from raw T, so it uses nothing that a microwave pass revises.
      - It learned from no wind below 30 kt, and reads depressions higher than ADT does.
      - >-
        Like ADT, it reads the most extreme storms low, and its interval then often misses. On Otis (2023) its
        RMSE is 15.9 kt against ADT's 18.0, but it peaks at 133 kt, not 145.
      - It has seen only ADT 8 in two basins; ADT 9 differs somewhat. Rows from another basin are marked.
      - Research guidance, not an official warning.
    sha256: 10148ee7997cda7163ecd3fa579a2e0192f2973e4763227b98ae73cce8b0be31
