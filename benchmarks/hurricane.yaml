strategies:
  over-hurricane-courtney-knaff: {use: courtney-knaff, features: [hurricane, surroundings]}
  over-hurricane-chavas-knaff: {use: chavas-knaff, features: [hurricane, surroundings]}
  over-hurricane-willoughby: {use: willoughby, features: [hurricane, surroundings]}
