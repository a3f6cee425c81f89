# The catalogue. A registry.yaml in your working folder adds to it: see docs/strategies.md.

features:
  ir-128: {use: image, pixels: 128, width_km: 800}
  ir-224: {use: image, pixels: 224, width_km: 800}
  ir-core: {use: image, pixels: 96, width_km: 1040, magnify: 2.4}
  dvorak: {use: dvorak, features: dvorak-measurements}
  dvorak-replayed: {use: dvorak, replay: true}
  aidt-inputs: {use: aidt-inputs, features: dvorak}

models:
  adt: {use: adt, features: dvorak, about: "an ADT 8.2.1-style Dvorak analysis; needs no fitting"}
  aidt-sv: {use: aidt-network, features: aidt-inputs, about: "AiDT before time weighting"}
  climatology: {use: climatology, about: "the training storms' mean wind"}
  dcnn: {use: dcnn, features: ir-128, about: "the convolutional network of Tong et al. 2023"}
  vit: {use: vit, features: ir-224, about: "the Vision Transformer of Tong et al. 2023"}
  resnet: {use: timm, depth: 3, learning_rate: 2.0e-3, loss: gaussian, epochs: 16, features: ir-core}

strategies:
  D_D: {route: {by: dcnn, at_kt: [64]}, experts: dcnn}
  D_V: {route: {by: dcnn, at_kt: [64]}, experts: vit}
  V_D: {route: {by: vit, at_kt: [64]}, experts: dcnn}
  V_V: {route: {by: vit, at_kt: [64]}, experts: vit}
  V_D_D: {fuse: [V_D, dcnn], with: mean}
  D_D_D: {fuse: [D_D, dcnn], with: mean}
  D_D_D_linear: {smooth: D_D_D, with: linear}
  "{strategy}_{smoother}":
    grid: {strategy: [dcnn, vit, D_D, V_D, V_D_D], smoother: [linear, gb, rf, mlp]}
    smooth: "{strategy}"
    with: "{smoother}"
  aidt: {smooth: aidt-sv, with: average, about: "AiDT, of Olander et al. 2021"}

suites:
  demo:
    about: one strategy of each family, small enough for simulated storms
    members: [climatology, dcnn, D_D, D_D_D, D_D_D_linear]
    set: {ir-128.pixels: 64, dcnn.epochs: 12, dcnn.batch_size: 32}

datasets:
  simulated: {simulate: {storms: 40}, about: "seeded simulated storms, for trying things out"}
