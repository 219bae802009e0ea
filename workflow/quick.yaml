# Every stage at small sizes: `make quick`. It is laid over config.yaml, and its figures are
# no reproduction. `null` removes a method or a setting.

results: results/quick
run: [gdlr_synthetic, energy_published, weather, sdl_synthetic_256]

experiments:
  gdlr_synthetic:
    split: {repeats: 3, folds: 2}
    methods:
      gdlr: {grid: {alpha: [0.01], beta: [0.01, 0.1], n_components: [5], sigma: [20]}}
      dlr: {grid: {alpha: [0.01], n_components: [5]}}
      kr: {grid: {bandwidth: [1]}}
      gp: null
      boosting: null
      kernel_gdlr: null
    settings: {paper: null}

  energy_published:
    split: {repeats: 3, folds: 2}
    methods:
      gdlr: {grid: {alpha: [0.01], beta: [0.01]}}
      boosting: null
    settings: {k5: null, k7: null, tuned_on_test: null, smoothness: null}

  sdl_synthetic_256:
    title: Smooth signals on 64 nodes (a small stand-in for SDL Fig. 1a)
    data: {n_nodes: 64, side: 2.5}
    split: {repeats: 3}
    params: {n_nonzero_coefs: 4, max_iter: 4}
    evaluate: {sparsity: [1, 2, 4, 8]}
    methods:
      sdl: {grid: {housekeeping: ["off"]}}
      ksvd: {grid: {housekeeping: ["off"]}}
      polynomial: {grid: {degree: [5]}}
      dgrdl: {grid: {alpha: [0.01, 0.3], beta: [0.01], housekeeping: ["off"]}}
      gft: null
      pca: null
      adaptive_sdl: null
    settings:
      start_signals: null
      both_penalties: null
      short_edges: null
      short_edges_signals: null
      unit_square: null
      unit_square_signals: null

  weather:
    split: {repeats: 2}
    params: {max_iter: 4}
    evaluate: {noise: [0.25, 1], missing: [0.5]}
    methods:
      sdl: {grid: {atom_sparsity: [12, 36], housekeeping: ["off"]}}
      adaptive_sdl: {grid: {atom_sparsity: [12, 36], housekeeping: [keep]}}
      ksvd: {grid: {housekeeping: ["off"]}}
      haar: null
      gft: null
      pca: null
      tikhonov: null
