# Every experiment, method, grid and seed. docs/configuration.md explains each key, and
# docs/protocol.md why these values were chosen. A change reruns only what it touches.

seed: 0 # all splits, data, starts and noise follow from it

# The default run. Each name is also a target.
run:
  - gdlr_synthetic
  - energy_published
  - energy
  - weather
  - pems_alameda
  - pems_la
  - sdl_synthetic_256
  - sdl_synthetic_4096

# The target `extended`: side studies, which have no vote in a verdict.
extended:
  - diabetes
  - concrete
  - airfoil
  - wine
  - energy_ablation
  - weather_ablation
  - pems_alameda_ablation
  - pems_la_ablation
  - sdl_256_full_grid
  - pems_la_full_grid
  - pems_alameda_full_grid
  - sdl_4096_dense
  - sdl_4096_basis
  - sdl_4096_costly
  - aqi36
  - aqi36_unseen
  - hangzhou

# `verify` lets a mean move by a share of itself. docs/workflow.md has the measured spread.
verify:
  relative: 0.001
  standard_errors: 0
  looser: # by patterns of "experiment method setting"
    "sdl_*4096* *": 0.003 # float32
    "* spacetime *": 0.04 # trains a small network
    "* boosting *": 0.05 # tied splits
    "* kernel_gdlr* *": 0.02 # these two optimise a likelihood
    "* gp *": 0.02
    "energy* gdlr* *": 0.05 # the literal method is chaotic at large β
    "gdlr_synthetic gdlr *": 1.5 # and here one wild problem decides the mean

experiments:
  # ------------------------------------------------------------------------ The GDLR paper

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
        params: {preprocess: false, max_iter: 100} # the paper's method as printed
        grid:
          alpha: [0, 0.001, 0.01, 0.1, 1]
          beta: [0, 0.001, 0.01, 0.1, 1]
          n_components: [3, 5, 7]
          sigma: [5, 20, 80] # in the features' units, around the paper's 20
      dlr:
        params: {preprocess: false, max_iter: 100}
        grid: {alpha: [0, 0.001, 0.01, 0.1, 1], n_components: [3, 5, 7]}
      lr: {}
      kr: {grid: {bandwidth: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]}} # times the rule of thumb
      gp: {}
      boosting: {params: {n_estimators: 500, max_depth: 5}}
      kernel_gdlr: {}
    settings:
      paper:
        title: the paper's K and σ
        methods:
          gdlr: {select: {n_components: 5, sigma: 20}}
          dlr: {select: {n_components: 5}}

  energy_published:
    title: Energy Efficiency, on the paper's own split (GDLR Table II)
    data: {kind: table, source: energy, shape: [768, 8], target: Y1, ignore: [Y2]}
    split: {by: order, test_rows: 78, repeats: 20, folds: 5} # only the random start differs
    scaling: minmax # features and target, on the training rows
    graph: {kind: gaussian, sigma: 0.6, threshold: 1.0} # κ: the whole range of one feature
    methods:
      gdlr:
        params: {preprocess: false, max_iter: 100}
        grid:
          alpha: [0, 0.0001, 0.001, 0.01, 0.1, 1, 10]
          beta: [0, 0.001, 0.01, 0.1, 0.2, 0.3, 0.4, 0.5]
          n_components: [7]
      dlr: # the paper leaves α open; any up to 0.1 gives its digits
        params: {preprocess: false, max_iter: 100}
        grid: {alpha: [0.01], n_components: [5]}
      lr: {}
      kr: {params: {rule: robust}} # the bandwidth rule that gives the paper's digits
      boosting: {params: {n_estimators: 500, max_depth: 5}}
      kernel_gdlr: {}
    settings:
      k5:
        title: α tuned on the training rows
        methods: {dlr: {grid: {alpha: [0, 0.0001, 0.001, 0.01, 0.1, 1, 10, 100]}}}
      k7:
        title: K = 7, as GDLR has, and α tuned on the training rows
        methods: {dlr: {grid: {alpha: [0, 0.0001, 0.001, 0.01, 0.1, 1, 10, 100], n_components: [7]}}}
      tuned_on_test:
        title: "tuned on the test rows: not a fair estimate"
        methods:
          gdlr: {search_on_test: true, grid: {n_components: [5, 7, 8]}, select: {n_components: 7}}
          dlr:
            search_on_test: true
            grid: {alpha: [0, 0.0001, 0.001, 0.01, 0.1, 1, 10, 100], n_components: [5, 7, 8]}
            select: {n_components: 5}
      smoothness: # the codes with and without the graph term, measured on the same graph
        title: K = 7 and β above 0
        methods:
          gdlr: {grid: {alpha: [0, 0.01, 0.1, 1], beta: [0.001, 0.01, 0.1]}, limits: {beta: [0.001]}}
          gdlr_no_graph:
            params: {preprocess: false, max_iter: 100, n_components: 7, beta: 0}
            grid: {alpha: [0, 0.01, 0.1, 1]}

  energy:
    title: Energy Efficiency, heating load, over random splits
    data: {kind: table, source: energy, shape: [768, 8], target: Y1, ignore: [Y2]}
    split: {repeats: 20, test_rows: 78, folds: 5}
    scaling: minmax
    graph: {kind: gaussian, threshold: 1.0}
    methods:
      gdlr:
        params: {preprocess: false, max_iter: 100}
        grid:
          alpha: [0, 0.001, 0.01, 0.1, 1]
          beta: [0, 0.001, 0.01, 0.1, 1]
          n_components: [5, 7, 8]
          sigma: [0.15, 0.3, 0.6, 1.2]
        limits: {n_components: [8]} # there are 8 features
      dlr:
        params: {preprocess: false, max_iter: 100}
        grid: {alpha: [0, 0.001, 0.01, 0.1, 1, 10], n_components: [5, 7, 8]}
        limits: {n_components: [8]}
      lr: {}
      kr: {grid: {bandwidth: [0.01, 0.03, 0.06, 0.125, 0.25, 0.5, 1, 2, 4]}}
      gp: {}
      boosting: {params: {n_estimators: 500, max_depth: 5}}
      kernel_gdlr: {}
    settings:
      k5:
        title: K = 5
        methods: {gdlr: {select: {n_components: 5}}, dlr: {select: {n_components: 5}}}
      k7:
        title: K = 7
        methods: {gdlr: {select: {n_components: 7}}, dlr: {select: {n_components: 7}}}
      k8:
        title: K = 8
        methods: {gdlr: {select: {n_components: 8}}, dlr: {select: {n_components: 8}}}
      smoothness: # the codes with and without the graph term, measured on the same graph
        title: K = 7, σ = 0.6 and β above 0
        methods:
          gdlr:
            grid: {alpha: [0, 0.01, 0.1, 1], beta: [0.001, 0.01, 0.1], n_components: [7], sigma: [0.6]}
            limits: {beta: [0.001]}
          gdlr_no_graph:
            params: {preprocess: false, max_iter: 100, n_components: 7, beta: 0, sigma: 0.6}
            grid: {alpha: [0, 0.01, 0.1, 1]}

  # ------------------------------------------------------------------------- The SDL paper

  sdl_synthetic_256:
    title: Smooth signals on 256 nodes (SDL Fig. 1a)
    data: {kind: smooth_signals, n_nodes: 256, side: 5, sigma: 0.5, smoothing: 5}
    split: {repeats: 5, test_share: 0.6}
    params: {n_nonzero_coefs: 12, max_iter: 20} # T; there are 2N atoms unless n_components is given
    evaluate: {sparsity: [2, 4, 8, 12, 16, 20, 24]}
    methods:
      sdl: {params: {atom_sparsity: 12, init: basis}, grid: {housekeeping: [toolbox, "off"]}}
      ksvd: {params: {init: signals}, grid: {housekeeping: [toolbox, "off"]}}
      haar: {}
      gft: {}
      pca: {}
      polynomial: {repeats: 3, grid: {degree: [1, 2, 5, 10]}, limits: {degree: [1]}}
      dgrdl:
        params: {init: signals} # as its authors do
        repeats: 3
        search_once: true
        search_params: {max_iter: 5}
        grid: # α is a multiple of the mean squared signal norm, and matters more than β
          - {alpha: [0.03, 0.3, 3], beta: [0], housekeeping: [toolbox, "off"]}
          - {alpha: [0.3], beta: [0.01, 0.1], housekeeping: [toolbox]}
      adaptive_sdl: {params: {atom_sparsity: 12, blend: 0}, grid: {housekeeping: [toolbox, keep]}}
    settings:
      start_basis:
        title: both start from the basis and signals
        methods: {sdl: {}, ksvd: {params: {init: basis}}}
      start_signals:
        title: both start from signals alone
        methods: {sdl: {params: {init: signals}}, ksvd: {}}
      both_penalties: # DGRDL as its paper defines it, for its training time
        title: DGRDL with both penalties on
        methods: {dgrdl: {carry: {}, grid: [], params: {beta: 0.01}}}
      # The paper does not say on what domain the nodes lie, or whether edges are dropped.
      short_edges:
        title: the unit square with short edges, from the basis
        data: {side: 1, radius: 0.15}
        methods: {sdl: {}, ksvd: {params: {init: basis}}, haar: {}, polynomial: {}}
      short_edges_signals:
        title: the unit square with short edges, from signals
        data: {side: 1, radius: 0.15}
        methods: {sdl: {params: {init: signals}}, ksvd: {}}
      unit_square:
        title: the unit square with all edges, from the basis
        data: {side: 1}
        methods: {sdl: {}, ksvd: {params: {init: basis}}, haar: {}}
      unit_square_signals:
        title: the unit square with all edges, from signals
        data: {side: 1}
        methods: {sdl: {params: {init: signals}}, ksvd: {}}

  sdl_synthetic_4096:
    title: Smooth signals on 4096 nodes (SDL Fig. 1b)
    # A side of 20 keeps the density of the graph on 256 nodes.
    data: {kind: smooth_signals, n_nodes: 4096, side: 20, sigma: 0.5, smoothing: 5, dtype: float32}
    split: {repeats: 3, test_share: 0.6}
    params: {n_nonzero_coefs: 25, max_iter: 10}
    evaluate: {sparsity: [5, 10, 15, 20, 25, 30, 40]}
    methods:
      sdl: {params: {atom_sparsity: 40, init: basis}, carry: {experiment: sdl_synthetic_256}}
      ksvd: {params: {init: signals}, carry: {experiment: sdl_synthetic_256}}
      haar: {}
    settings:
      start_basis:
        title: SDL starts from the basis and signals
        methods: {sdl: {}}
      start_signals:
        title: SDL starts from signals alone
        methods: {sdl: {params: {init: signals}, carry: {setting: start_signals}}}

  pems_la:
    title: Los Angeles traffic speeds (for SDL Fig. 2)
    substitute: the paper's traffic set is not public, and this PeMS set stands in for it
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
    params: {n_nonzero_coefs: 6, max_iter: 20}
    evaluate:
      sparsity: [1, 2, 3, 4, 6, 8, 10, 12]
      noise: [0.1, 0.25, 0.5, 1] # times the data's sd
      missing: [0.1, 0.5]
      outage_rows: 36 # three hours
      restoration_rows: 576 # two days
    methods:
      sdl:
        params: {init: basis}
        grid: {atom_sparsity: [12, 24, 57], housekeeping: [toolbox, "off"]}
        limits: {atom_sparsity: [57]} # P goes up to N/4
      adaptive_sdl:
        grid: {atom_sparsity: [12, 24, 57], housekeeping: [toolbox, keep]}
        limits: {atom_sparsity: [57]}
        search_params: {blend: 0} # the blend changes no atom, so the search does not tune it
      ksvd: {params: {init: signals}, grid: {housekeeping: [toolbox, "off"]}}
      haar: {tasks: [approximation, denoising]}
      gft: {tasks: [approximation, denoising]}
      pca: {tasks: [approximation, denoising]}
      polynomial: {tasks: [approximation, denoising], repeats: 3, grid: {degree: [2, 5, 10, 15]}}
      dgrdl:
        tasks: [approximation, denoising]
        params: {init: signals}
        repeats: 3
        search_once: true
        search_params: {max_iter: 5}
        grid: # real signals are rougher, and want a smaller α
          - {alpha: [0.001, 0.01, 0.1], beta: [0], housekeeping: [toolbox, "off"]}
          - {alpha: [0.01], beta: [0.01, 0.1], housekeeping: ["off"]}
      wiener: {}
      tikhonov: {}
      temporal: {}
      spacetime: {}
    settings:
      start_basis:
        title: both start from the basis and signals
        methods: {sdl: {}, ksvd: {params: {init: basis}}}
      start_signals:
        title: both start from signals alone
        methods: {sdl: {params: {init: signals}}, ksvd: {}}
      centred:
        title: each node's training mean is taken away first
        params: {center: true}
        methods: {sdl: {}, ksvd: {}, polynomial: {}, dgrdl: {job_per_point: false}, haar: {}, gft: {}}
      scarce:
        title: 175 training signals, from the basis
        split: {train_limit: 175}
        evaluate: {noise: []}
        methods: {sdl: {}, ksvd: {params: {init: basis}}}
      scarce_signals:
        title: 175 training signals, from signals
        split: {train_limit: 175}
        evaluate: {noise: []}
        methods: {sdl: {params: {init: signals}}, ksvd: {}}
      retrained_3:
        title: trained for 3 atoms
        params: {n_nonzero_coefs: 3}
        evaluate: {noise: []}
        methods: {sdl: {carry: {}}}
      retrained_12:
        title: trained for 12 atoms
        params: {n_nonzero_coefs: 12}
        evaluate: {noise: []}
        methods: {sdl: {carry: {}}}

  pems_alameda:
    title: Alameda County bottleneck minutes (for SDL Fig. 2)
    substitute: the paper's traffic set is not public, and this PeMS set stands in for it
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
    params: {n_nonzero_coefs: 6, max_iter: 20}
    evaluate: {sparsity: [1, 2, 3, 4, 6, 8, 10, 12], noise: [0.1, 0.25, 0.5, 1], missing: [0.1, 0.5]}
    methods:
      sdl:
        params: {init: basis}
        grid: {atom_sparsity: [12, 48, 148], housekeeping: [toolbox, "off"]}
        limits: {atom_sparsity: [148]} # P goes up to N/4
      adaptive_sdl:
        grid: {atom_sparsity: [12, 48, 148], housekeeping: [toolbox, keep]}
        limits: {atom_sparsity: [148]}
        search_params: {blend: 0}
      ksvd: {params: {init: signals}, grid: {housekeeping: [toolbox, "off"]}}
      haar: {tasks: [approximation, denoising]}
      gft: {tasks: [approximation, denoising]}
      pca: {tasks: [approximation, denoising]}
      polynomial: {tasks: [approximation, denoising], repeats: 3, grid: {degree: [5, 10, 15, 20]}, limits: {degree: [20]}}
      dgrdl:
        tasks: [approximation, denoising]
        params: {init: signals}
        repeats: 3
        search_once: true
        search_params: {max_iter: 5}
        grid:
          - {alpha: [0.01, 0.1, 1], beta: [0], housekeeping: [toolbox, "off"]}
          - {alpha: [0.1], beta: [0.01], housekeeping: [toolbox, "off"]}
      wiener: {}
      tikhonov: {}
    settings:
      start_basis:
        title: both start from the basis and signals
        methods: {sdl: {}, ksvd: {params: {init: basis}}}
      start_signals:
        title: both start from signals alone
        methods: {sdl: {params: {init: signals}}, ksvd: {}}
      centred:
        title: each node's training mean is taken away first
        params: {center: true}
        methods: {sdl: {}, ksvd: {}, polynomial: {}, dgrdl: {job_per_point: false}, haar: {}, gft: {}}

  weather:
    title: Daily temperatures at 144 US stations
    unit: °C
    data: {kind: signals, source: weather, shape: [365, 144], files: [temperatures.csv], coordinates: stations.csv}
    split: {repeats: 5, by: week, test_share: 0.5}
    graph: {kind: knn, n_neighbors: 8}
    params: {n_nonzero_coefs: 6, max_iter: 20}
    evaluate:
      sparsity: [1, 2, 3, 4, 6, 8, 10, 12]
      noise: [0.1, 0.25, 0.5, 1]
      missing: [0.1, 0.5]
      outage_rows: 3 # days
    methods:
      sdl:
        params: {init: basis}
        grid: {atom_sparsity: [6, 12, 36], housekeeping: [toolbox, "off"]}
        limits: {atom_sparsity: [36]} # P goes up to N/4
      adaptive_sdl:
        grid: {atom_sparsity: [6, 12, 36], housekeeping: [toolbox, keep]}
        limits: {atom_sparsity: [36]}
        search_params: {blend: 0}
      ksvd: {params: {init: signals}, grid: {housekeeping: [toolbox, "off"]}}
      haar: {tasks: [approximation, denoising]}
      gft: {tasks: [approximation, denoising]}
      pca: {tasks: [approximation, denoising]}
      wiener: {}
      tikhonov: {}
      temporal: {}
      spacetime: {}

  # ------------------------------------------------------------------- Only in `extended`
  # `like` starts from another experiment, and shares its cached results.

  diabetes:
    title: Diabetes progression
    data: {kind: diabetes}
    split: {repeats: 10, test_share: 0.1, folds: 5}
    graph: {kind: knn, n_neighbors: 10} # σ is then a multiple of the mean neighbour distance
    methods:
      gdlr:
        params: {max_iter: 100}
        grid:
          alpha: [0, 0.001, 0.01, 0.1, 1]
          beta: [0, 0.01, 0.1, 1]
          n_components: [2, 4, 6, null]
          sigma: [0.5, 1, 2]
      dlr:
        params: {max_iter: 100}
        grid: {alpha: [0, 0.001, 0.01, 0.1, 1], n_components: [2, 4, 6, null]}
      lr: {}
      kr: {grid: {bandwidth: [0.03, 0.06, 0.125, 0.25, 0.5, 1, 2, 4]}}
      gp: {}
      boosting: # small noisy tables need fewer and shallower trees
        grid: [{n_estimators: [20, 50], max_depth: [1, 2]}, {n_estimators: [50, 300], max_depth: [5]}]
        limits: {max_depth: [1]}
      kernel_gdlr: {}
      kernel_gdlr_no_graph: {params: {beta: 0}}

  concrete:
    title: Concrete compressive strength
    unit: MPa
    data: {kind: table, source: concrete, shape: [1030, 8], target: -1}
    split: {repeats: 10, test_share: 0.1, folds: 5}
    graph: {kind: knn, n_neighbors: 10}
    methods:
      gdlr:
        params: {max_iter: 100}
        grid: {alpha: [0, 0.01, 0.1, 1], beta: [0, 0.01, 0.1, 1], n_components: [4, 6, null], sigma: [0.5, 1, 2]}
      dlr: {params: {max_iter: 100}, grid: {alpha: [0, 0.01, 0.1, 1], n_components: [4, 6, null]}}
      lr: {}
      kr: {grid: {bandwidth: [0.03, 0.06, 0.125, 0.25, 0.5, 1, 2, 4]}}
      gp: {}
      boosting: {grid: [{n_estimators: [50], max_depth: [2]}, {n_estimators: [50, 300], max_depth: [5]}]}
      kernel_gdlr: {}
      kernel_gdlr_no_graph: {params: {beta: 0}}
    settings:
      tenth_labelled:
        title: a tenth of the labels
        split: {labelled_share: 0.1}
        methods: {kernel_gdlr: {}, kernel_gdlr_no_graph: {}}
  airfoil:
    like: concrete
    title: Airfoil self-noise
    unit: dB
    data: {source: airfoil, shape: [1503, 5], target: -1}
    settings:
      tenth_labelled:
        title: a tenth of the labels
        split: {labelled_share: 0.1}
        methods: {kernel_gdlr: {}, kernel_gdlr_no_graph: {}}
  wine:
    like: concrete
    title: Red wine quality
    unit: ""
    data: {source: wine, shape: [1599, 11], target: quality}
    settings:
      tenth_labelled:
        title: a tenth of the labels
        split: {labelled_share: 0.1}
        methods: {kernel_gdlr: {}, kernel_gdlr_no_graph: {}}

  energy_ablation:
    like: energy
    title: What the graph adds to Kernel GDLR, on Energy
    methods: {kernel_gdlr: {}, kernel_gdlr_no_graph: {params: {beta: 0}}}
    settings: {tenth_labelled: {title: a tenth of the labels, split: {labelled_share: 0.1}}}

  # Adaptive SDL without the Gaussian model that it blends with, and with atoms as sparse as SDL's.
  weather_ablation:
    like: weather
    title: What Adaptive SDL gains from, on temperatures
    methods:
      adaptive_sdl: {}
      adaptive_sdl_alone: {params: {blend: 0}, carry: {method: adaptive_sdl}}
      ksvd_centred: {params: {init: signals, center: true}, grid: {housekeeping: [toolbox, "off"]}}
      sdl_p12: {params: {init: basis, atom_sparsity: 12}, grid: {housekeeping: [toolbox, "off"]}, tasks: [approximation]}
      adaptive_sdl_p12: {params: {blend: 0, atom_sparsity: 12}, grid: {housekeeping: [toolbox, keep]}, tasks: [approximation]}
  pems_alameda_ablation:
    like: pems_alameda
    title: What Adaptive SDL gains from, in Alameda County
    methods:
      adaptive_sdl: {}
      adaptive_sdl_alone: {params: {blend: 0}, carry: {method: adaptive_sdl}}
      ksvd_centred: {params: {init: signals, center: true}, grid: {housekeeping: [toolbox, "off"]}}
      sdl_p12: {params: {init: basis, atom_sparsity: 12}, grid: {housekeeping: [toolbox, "off"]}, tasks: [approximation]}
      adaptive_sdl_p12: {params: {blend: 0, atom_sparsity: 12}, grid: {housekeeping: [toolbox, keep]}, tasks: [approximation]}
  pems_la_ablation:
    like: pems_la
    title: What Adaptive SDL gains from, in Los Angeles
    methods:
      adaptive_sdl: {}
      adaptive_sdl_alone: {params: {blend: 0}, carry: {method: adaptive_sdl}}
      ksvd_centred: {params: {init: signals, center: true}, grid: {housekeeping: [toolbox, "off"]}}
      sdl_p12: {params: {init: basis, atom_sparsity: 12}, grid: {housekeeping: [toolbox, "off"]}, tasks: [approximation]}
      adaptive_sdl_p12: {params: {blend: 0, atom_sparsity: 12}, grid: {housekeeping: [toolbox, keep]}, tasks: [approximation]}

  # The housekeeping is the one that the default search prefers on each data set.
  sdl_256_full_grid:
    like: sdl_synthetic_256
    title: DGRDL and GEMS on their full grid, 256 nodes
    methods:
      sdl: {}
      dgrdl:
        job_per_point: false
        grid: {alpha: [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], beta: [0, 0.01, 0.1, 0.6], housekeeping: [toolbox]}
      gems:
        params: {init: basis, atom_sparsity: 12}
        repeats: 3
        search_once: true
        search_params: {max_iter: 5}
        job_per_point: false
        grid: {alpha: [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], beta: [0, 0.01, 0.1, 0.6], housekeeping: [toolbox]}
      dgrdl_learned_graph: {params: {init: signals, learn_laplacian: true}, carry: {method: dgrdl}, repeats: 3}
  pems_la_full_grid:
    like: pems_la
    title: DGRDL and GEMS on their full grid, Los Angeles
    evaluate: {noise: [], missing: []}
    methods:
      sdl: {tasks: [approximation]}
      dgrdl:
        tasks: [approximation]
        job_per_point: false
        grid: {alpha: [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], beta: [0, 0.01, 0.1, 0.6], housekeeping: ["off"]}
      gems:
        tasks: [approximation]
        params: {init: basis}
        carry: {method: sdl, params: [atom_sparsity]}
        repeats: 3
        search_once: true
        search_params: {max_iter: 5}
        job_per_point: false
        grid: {alpha: [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], beta: [0, 0.01, 0.1, 0.6], housekeeping: ["off"]}
      dgrdl_learned_graph:
        {tasks: [approximation], params: {init: signals, learn_laplacian: true}, carry: {method: dgrdl}, repeats: 3}
  pems_alameda_full_grid:
    like: pems_alameda
    title: DGRDL and GEMS on their full grid, Alameda County
    evaluate: {noise: [], missing: []}
    methods:
      sdl: {tasks: [approximation]}
      dgrdl:
        tasks: [approximation]
        job_per_point: false
        grid: {alpha: [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], beta: [0, 0.01, 0.1, 0.6], housekeeping: [toolbox]}
      gems:
        tasks: [approximation]
        params: {init: basis}
        carry: {method: sdl, params: [atom_sparsity]}
        repeats: 3
        search_once: true
        search_params: {max_iter: 5}
        job_per_point: false
        grid: {alpha: [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], beta: [0, 0.01, 0.1, 0.6], housekeeping: [toolbox]}
      dgrdl_learned_graph:
        {tasks: [approximation], params: {init: signals, learn_laplacian: true}, carry: {method: dgrdl}, repeats: 3}

  sdl_4096_dense:
    like: sdl_synthetic_4096
    title: Smooth signals on 4096 nodes, 16 times as densely placed
    data: {side: 5}
    split: {repeats: 1}
    methods: {sdl: {}, haar: {}}
  sdl_4096_basis:
    like: sdl_synthetic_4096
    title: Smooth signals on 4096 nodes, with K-SVD started from the basis
    methods: {sdl: {repeats: 1}, ksvd: {repeats: 1, params: {init: basis}, carry: {setting: start_basis}}}
  sdl_4096_costly:
    like: sdl_synthetic_4096
    title: The methods that the SDL paper could not train on 4096 nodes
    methods:
      haar: {repeats: 1}
      polynomial: {repeats: 1, carry: {experiment: sdl_synthetic_256}}
      dgrdl: {repeats: 1, params: {init: signals}, carry: {experiment: sdl_synthetic_256}}

  # Public benchmarks of gap filling. Each fixes its rows, so there is one repeat.
  aqi36:
    title: Gaps in hourly PM2.5 at 36 Beijing stations
    unit: µg/m³
    data: {kind: benchmark, name: aqi36, shape: [8759, 36]}
    split: {repeats: 1}
    methods: {temporal: {}, spacetime: {}}
  aqi36_unseen:
    title: PM2.5 at nine Beijing stations that are never seen
    unit: µg/m³
    data: {kind: benchmark, name: aqi36_unseen, shape: [8759, 36]}
    split: {repeats: 1}
    methods: {spacetime: {}}
  hangzhou:
    title: Passengers at 80 Hangzhou metro stations, with 30% missing at random
    data: {kind: benchmark, name: hangzhou, case: random_30, shape: [2700, 80]}
    split: {repeats: 1}
    methods: {temporal: {}, spacetime: {}}
    settings:
      random_70: {title: 70% missing at random, data: {case: random_70}}
      random_90: {title: 90% missing at random, data: {case: random_90}}
      station_days_30: {title: 30% of the station-days missing, data: {case: station_days_30}}
      station_days_70: {title: 70% of the station-days missing, data: {case: station_days_70}}
      blackouts_30: {title: 30% of the hours blacked out, data: {case: blackouts_30}}
