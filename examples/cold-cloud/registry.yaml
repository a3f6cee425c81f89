models:
  cold-line: {use: polynomial, features: cold-cloud}
strategies:
  cold-line-held: {smooth: cold-line, with: hold}
suites:
  cold-study: [climatology, cold-line, cold-line-held]
