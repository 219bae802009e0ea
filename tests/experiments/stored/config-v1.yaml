# Every experiment, method, grid and seed. docs/configuration.md explains each key, and
# docs/protocol.md why these values were chosen. A change reruns only what it touches.

seed: 0 # all splits, data, starts and noise follow from it

# The default run, and the target `extended`. Each name is also a target.
run: [diabetes, gdlr_synthetic, energy, weather, pems_alameda, pems_la, sdl_synthetic_256, sdl_synthetic_4096]
extended: [concrete, airfoil, wine, sdl_256_full_grid, pems_la_full_grid, pems_alameda_full_grid, sdl_4096_costly]

# `verify` lets a mean move by this share of itself, or by this many standard errors.
verify: {relative: 0.02, standard_errors: 1}

experiments:
  gdlr_synthetic:
    title: Synthetic heat-kernel signals (GDLR Table I)
    data:
      kind: heat_kernels
      n_nodes: 100
      n_features: 10
      n_test: 20
      train_taus: [5, 3, 2, 1, 0.5]
      test_taus: [4, 2, 0.5, 1, 3]
    split: {repeats: 20, folds: 5} # each repeat is a new problem
    scaling: none
    graph: {kind: gaussian} # eq. 6 with every edge; σ comes from the grid
    methods:
      gdlr:
        params: &literal {preprocess: false, max_iter: 100} # the paper's method as printed
        grid:
          alpha: &penalties [0.001, 0.01, 0.1, 1] # larger values ruin the predictions
          beta: *penalties
          n_components: [3, 5, 7]
          sigma: [5, 20, 80] # in the features' units, around the paper's 20
      dlr: {params: *literal, grid: {alpha: *penalties, n_components: [3, 5, 7]}}
      lr: {}
      kr: &kr {grid: {bandwidth: [0.03, 0.06, 0.125, 0.25, 0.5, 1, 2, 4]}} # times the rule of thumb
      gp: {}
      boosting: &boosting {params: {n_estimators: 500, max_depth: 5}}
      kernel_gdlr: {}
    settings:
      paper:
        methods:
          gdlr: {select: {n_components: 5, sigma: 20}}
          dlr: {select: {n_components: 5}}

  energy:
    title: Energy Efficiency, heating load (GDLR Table II)
    data: {kind: table, source: energy, shape: [768, 8], target: Y1, ignore: [Y2]}
    split: {repeats: 20, test_rows: 78, folds: 5}
    scaling: minmax # features and target, on the training rows
    graph: {kind: gaussian, threshold: 1.0} # κ: the whole range of one feature
    methods:
      gdlr:
        params: *literal
        grid: {alpha: *penalties, beta: *penalties, n_components: [5, 7, 8], sigma: [0.3, 0.6, 1.2]}
      dlr: {params: *literal, grid: {alpha: *penalties, n_components: [5, 7, 8]}}
      lr: {}
      kr: *kr
      gp: {}
      boosting: *boosting
      kernel_gdlr: {}
      kernel_gdlr_no_graph: &no_graph {params: {beta: 0}}
    settings:
      paper:
        methods:
          gdlr: {select: {n_components: 7, sigma: 0.6}}
          dlr: {select: {n_components: 5}}
      k5: {methods: {gdlr: &k5 {select: {n_components: 5}}, dlr: *k5}}
      k7: {methods: {gdlr: &k7 {select: {n_components: 7}}, dlr: *k7}}
      k8: {methods: {gdlr: &k8 {select: {n_components: 8}}, dlr: *k8}}
      # Not a fair estimate: it shows what choosing on the test rows would give.
      tuned_on_test: {methods: {gdlr: {search_on_test: true}}}
      tenth_labelled: &tenth_labelled
        split: {labelled_share: 0.1}
        methods: {kernel_gdlr: {}, kernel_gdlr_no_graph: {}}

  diabetes:
    title: Diabetes progression
    data: {kind: diabetes}
    split: &ten_splits {repeats: 10, test_share: 0.1, folds: 5}
    graph: {kind: knn, n_neighbors: 10} # σ is then a multiple of the mean neighbour distance
    methods: &table_methods
      gdlr:
        params: {max_iter: 100}
        grid: {alpha: *penalties, beta: *penalties, n_components: [4, 6, null], sigma: [0.5, 1, 2]}
      dlr: {params: {max_iter: 100}, grid: {alpha: *penalties, n_components: [4, 6, null]}}
      lr: {}
      kr: *kr
      gp: {}
      boosting: # small noisy tables need fewer and shallower trees
        grid: [{n_estimators: [50], max_depth: [2]}, {n_estimators: [50, 300], max_depth: [5]}]
      kernel_gdlr: {}
      kernel_gdlr_no_graph: *no_graph

  sdl_synthetic_256:
    title: Smooth signals on 256 nodes (SDL Fig. 1a)
    data: {kind: smooth_signals, n_nodes: 256, side: 5, sigma: 0.5, smoothing: 5}
    split: {repeats: 5, test_share: 0.6}
    params: {n_nonzero_coefs: 12, max_iter: 20} # T; there are 2N atoms unless n_components is given
    evaluate: {sparsity: [2, 4, 8, 12, 16, 20, 24]}
    methods:
      sdl:
        params: {atom_sparsity: 12, init: basis}
        grid: {housekeeping: &housekeeping [toolbox, "off"]}
      ksvd: &ksvd {params: {init: signals}, grid: {housekeeping: *housekeeping}}
      haar: {}
      gft: {}
      pca: {}
      polynomial: &polynomial {repeats: 3, grid: {degree: [5, 10]}}
      dgrdl: &penalised
        params: {init: signals} # as its authors do; dense atoms do better from there
        repeats: 3
        search_once: true
        search_params: {max_iter: 5}
        # α is a multiple of the mean squared signal norm, and matters more than β.
        grid:
          - {alpha: [0.03, 0.3, 3], beta: [0], housekeeping: *housekeeping}
          - {alpha: [0.3], beta: [0.01], housekeeping: *housekeeping}
      gems: {<<: *penalised, params: {init: basis, atom_sparsity: 12}}
      adaptive_sdl: {params: {atom_sparsity: 12, blend: 0}, grid: {housekeeping: &or_keep [toolbox, keep]}}
    settings:
      start_basis: &start_basis {methods: {sdl: {}, ksvd: {params: {init: basis}}}}
      start_signals: &start_signals {methods: {sdl: {params: {init: signals}}, ksvd: {}}}
      # The paper does not say on what domain the nodes lie, or whether edges are dropped.
      unit_square:
        data: {side: 1}
        methods: &reading {sdl: {}, ksvd: {params: {init: basis}}, haar: {}}
      unit_square_signals: {<<: *start_signals, data: {side: 1}}
      short_edges: {data: {side: 1, radius: 0.15}, methods: *reading}
      short_edges_signals: {<<: *start_signals, data: {side: 1, radius: 0.15}}

  sdl_synthetic_4096:
    title: Smooth signals on 4096 nodes (SDL Fig. 1b)
    data: {kind: smooth_signals, n_nodes: 4096, side: 5, sigma: 0.5, smoothing: 5, dtype: float32}
    split: {repeats: 1, test_share: 0.6}
    params: {n_nonzero_coefs: 25, max_iter: 10}
    evaluate: {sparsity: [5, 10, 15, 20, 25, 30, 40]}
    methods:
      sdl: {params: {atom_sparsity: 40, init: basis}, carry: &from_256 {experiment: sdl_synthetic_256}}
      ksvd: {params: {init: signals}, carry: *from_256}
      haar: {}
    settings:
      start_basis:
        methods: {sdl: {}, ksvd: {params: {init: basis}, carry: {setting: start_basis}}}
      start_signals:
        methods: {sdl: {params: {init: signals}, carry: {setting: start_signals}}, ksvd: {}}

  pems_la:
    title: Los Angeles traffic speeds (for SDL Fig. 2)
    substitute: &substitute the paper's traffic set is not public, and this PeMS set stands in for it
    unit: mph
    data:
      kind: signals
      source: pems_la
      shape: [9792, 228]
      coordinates: pems_la/PeMSD7_M_Station_Info.csv
      nodes_in: columns
      header: false
    split: {repeats: 5, by: file, test_share: 0.5, train_limit: 1400, test_limit: 1463} # a file is a day
    graph: {kind: inverse_distance, radius: 13} # km
    params: &traffic {n_nonzero_coefs: 6, max_iter: 20}
    evaluate:
      sparsity: &sparsity [1, 2, 3, 4, 6, 8, 10, 12]
      noise: &noise [0.1, 0.25, 0.5, 1] # times the data's sd
      missing: &missing [0.1, 0.5]
      outage_rows: 36 # three hours
      restoration_rows: 576 # two days
    methods:
      sdl: {params: {init: basis}, grid: {atom_sparsity: &la_sizes [12, 24, 57], housekeeping: *housekeeping}}
      # P goes up to N/4. The blend changes no atom, so the search does not tune it.
      adaptive_sdl: {grid: {atom_sparsity: *la_sizes, housekeeping: *or_keep}, search_params: &alone {blend: 0}}
      <<: &real_methods
        ksvd: *ksvd
        ksvd_centred: {params: {init: signals, center: true}, grid: {housekeeping: *housekeeping}}
        haar: &no_filling {tasks: [approximation, denoising]}
        gft: *no_filling
        pca: *no_filling
        adaptive_sdl_alone: {params: *alone, carry: {method: adaptive_sdl}}
        wiener: {}
        tikhonov: {}
      polynomial: &traffic_polynomial {<<: [*polynomial, *no_filling]}
      dgrdl: &traffic_dgrdl
        <<: [*penalised, *no_filling]
        grid: # real signals are rougher, and want a smaller α
          - {alpha: [0.001, 0.01, 0.1], beta: [0], housekeeping: *housekeeping}
          - {alpha: [0.01], beta: [0.01], housekeeping: *housekeeping}
      gems: &traffic_gems
        <<: *traffic_dgrdl
        params: {init: basis}
        carry: {method: sdl, params: [atom_sparsity]}
      temporal: {}
      spacetime: {}
    settings:
      start_basis: *start_basis
      start_signals: *start_signals
      p12: &p12
        methods: {sdl: &at_12 {select: {atom_sparsity: 12}}, adaptive_sdl: {<<: *at_12, params: *alone}}
      scarce: {<<: *start_basis, split: {train_limit: 175}}
      retrained_3: {params: {n_nonzero_coefs: 3}, evaluate: {noise: []}, methods: {sdl: {carry: {}}}}
      retrained_12: {params: {n_nonzero_coefs: 12}, evaluate: {noise: []}, methods: {sdl: {carry: {}}}}

  pems_alameda:
    title: Alameda County bottleneck minutes (for SDL Fig. 2)
    substitute: *substitute
    unit: minutes
    data:
      kind: signals
      source: pems_alameda
      shape: [180, 593]
      variables: [Y_am, Y_noon, Y_pm]
      graph: pems_alameda/A_alameda.mat
      nodes_in: rows
      time_series: false
    split: {repeats: 5, by: position, test_share: 0.5} # a position in the variables is a month
    params: *traffic
    evaluate: {sparsity: *sparsity, noise: *noise, missing: *missing}
    methods:
      sdl: {params: {init: basis}, grid: {atom_sparsity: &alameda_sizes [12, 48, 148], housekeeping: *housekeeping}}
      adaptive_sdl: {grid: {atom_sparsity: *alameda_sizes, housekeeping: *or_keep}, search_params: *alone}
      <<: *real_methods
      polynomial: *traffic_polynomial
      dgrdl: *traffic_dgrdl
      gems: *traffic_gems
    settings: {start_basis: *start_basis, start_signals: *start_signals, p12: *p12}

  weather:
    title: Daily temperatures at 144 US stations
    unit: °C
    data: {kind: signals, source: weather, shape: [365, 144], files: [temperatures.csv], coordinates: stations.csv}
    split: {repeats: 5, by: week, test_share: 0.5}
    graph: {kind: knn, n_neighbors: 8}
    params: *traffic
    evaluate: {sparsity: *sparsity, noise: *noise, missing: *missing, outage_rows: 3}
    methods:
      sdl: {params: {init: basis}, grid: {atom_sparsity: &weather_sizes [6, 12, 36], housekeeping: *housekeeping}}
      adaptive_sdl: {grid: {atom_sparsity: *weather_sizes, housekeeping: *or_keep}, search_params: *alone}
      <<: *real_methods
      temporal: {}
      spacetime: {}
    settings: {start_basis: *start_basis, start_signals: *start_signals, p12: *p12}

  # Only in `extended`.
  concrete: &further_table
    title: Concrete compressive strength
    unit: MPa
    data: {kind: table, source: concrete, shape: [1030, 8], target: -1}
    split: *ten_splits
    graph: {kind: knn, n_neighbors: 10}
    methods: *table_methods
    settings: {tenth_labelled: *tenth_labelled}
  airfoil:
    <<: *further_table
    title: Airfoil self-noise
    unit: dB
    data: {kind: table, source: airfoil, shape: [1503, 5], target: -1}
  wine:
    <<: *further_table
    title: Red wine quality
    unit: ""
    data: {kind: table, source: wine, shape: [1599, 11], target: quality}

  sdl_256_full_grid:
    like: sdl_synthetic_256
    title: DGRDL and GEMS on their full grid, 256 nodes
    methods: &full_grid_methods
      sdl: {}
      # The housekeeping is the one that the default search prefers on each data set.
      dgrdl: &full_grid
        grid: &alphas_and_betas
          alpha: [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
          beta: [0, 0.01, 0.1, 0.6]
          housekeeping: [toolbox]
      gems: *full_grid
      dgrdl_learned_graph:
        params: {init: signals, learn_laplacian: true}
        carry: {method: dgrdl}
        repeats: 3
  pems_la_full_grid:
    like: pems_la
    title: DGRDL and GEMS on their full grid, Los Angeles
    evaluate: &approximation_only {noise: [], missing: []}
    methods:
      <<: *full_grid_methods
      dgrdl: &real_full_grid {grid: {<<: *alphas_and_betas, housekeeping: ["off"]}}
      gems: *real_full_grid
  pems_alameda_full_grid:
    like: pems_alameda
    title: DGRDL and GEMS on their full grid, Alameda County
    evaluate: *approximation_only
    methods: *full_grid_methods

  sdl_4096_costly:
    like: sdl_synthetic_4096
    title: The methods that the SDL paper could not train on 4096 nodes
    methods:
      haar: {}
      polynomial: {carry: *from_256}
      dgrdl: {params: {init: signals}, carry: *from_256}
      # The choice carried over from 256 nodes replaces rarely used atoms, the basis's too.
      sdl_no_housekeeping: {params: {atom_sparsity: 40, init: basis, housekeeping: "off"}}
