# Each step adds one part of `best`.
strategies:
  with-history: {use: best-net, features: [best-frame, best-history]}
  with-position: {use: best-net, features: [best-frame, best-history, position, land-and-motion]}
  with-trees: {fuse: [best-net, best-trees], with: mean}
suites:
  ablation: [best-frame, with-history, with-position, best-net, with-trees, best]
