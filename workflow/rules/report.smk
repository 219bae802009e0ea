# Scores -> tables, figures, claims and the page. Each rule writes a bundle: a zip file of
# public files, which the rules in targets.smk copy to their public names.


rule summarise_experiment:
    """An experiment's CSV tables and model files, and the summary that later rules read."""
    input:
        data=made_by(rules.make_dataset.output.data),
        split=made_by(rules.split_rows.output.split),
        graph=made_by(rules.build_graph.output.graph),
        basis=made_by(rules.build_basis.output.basis),
        searches=made_by(rules.search_grid.output.scores),
        models=made_by(rules.train_models.output.models),
        scores=made_by(rules.score_models.output.scores),
    output:
        summary=f"{PART}/summary-{{bundle_id}}.npz",
        bundle=f"{PART}/summary-{{bundle_id}}.zip",
    log:
        f"{PART}/summary-{{bundle_id}}.log",
    priority: job_priority
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RESOURCES,
    params:
        about=setting("about"),
        runs=setting("runs"),
        units=setting("units"),
        cached=setting("cached"),
        origin=origin,
    message:
        "summary {wildcards.part}"
    script:
        "../scripts/summarise_experiment.py"


rule draw_experiment:
    """An experiment's PDF figures and LaTeX tables."""
    input:
        summary=made_by(rules.summarise_experiment.output.summary),
    output:
        bundle=f"{PART}/figures-{{bundle_id}}.zip",
    log:
        f"{PART}/figures-{{bundle_id}}.log",
    priority: job_priority
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RESOURCES,
    params:
        tasks=setting("tasks"),
        origin=origin,
    message:
        "figures {wildcards.part}"
    script:
        "../scripts/draw_experiment.py"


rule judge_claims:
    """Two verdicts on each claim of both papers."""
    input:
        summaries=made_by(rules.summarise_experiment.output.summary),
    output:
        bundle=f"{PART}/claims-{{bundle_id}}.zip",
    log:
        f"{PART}/claims-{{bundle_id}}.log",
    priority: job_priority
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RESOURCES,
    params:
        not_run=setting("not_run"),
        reference_tables=setting("reference_tables"),
        origin=origin,
    message:
        "claims"
    script:
        "../scripts/judge_claims.py"


rule draw_paper:
    """The papers' tables and figures."""
    input:
        summaries=made_by(rules.summarise_experiment.output.summary),
    output:
        bundle=f"{PART}/paper-{{bundle_id}}.zip",
    log:
        f"{PART}/paper-{{bundle_id}}.log",
    priority: job_priority
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RESOURCES,
    params:
        not_run=setting("not_run"),
        origin=origin,
    message:
        "paper"
    script:
        "../scripts/draw_paper.py"


rule write_page:
    """One self-contained page."""
    input:
        summaries=made_by(rules.summarise_experiment.output.summary),
        claims=made_by(rules.judge_claims.output.bundle),
    output:
        bundle=f"{PART}/page-{{bundle_id}}.zip",
    log:
        f"{PART}/page-{{bundle_id}}.log",
    priority: job_priority
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RESOURCES,
    params:
        run=setting("run"),
        pages=setting("pages"),
        origin=origin,
    message:
        "report"
    script:
        "../scripts/write_page.py"
