# Scores -> tables, claims, figures and the page. These files have names, not hashes, so each
# job also writes a receipt that says what made them.


rule summarise_experiment:
    """An experiment's tables and models."""
    input:
        inputs_of("summary"),
    output:
        PIPELINE.receipt("summary-{experiment}"),
        report(f"{RESULTS}/tables/{{experiment}}.csv", category="Tables"),
        f"{RESULTS}/scores/{{experiment}}.csv",
        f"{RESULTS}/summaries/{{experiment}}.npz",
    log:
        f"{RESULTS}/logs/summary/{{experiment}}.log",
    priority: 1000
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources_of("summary"),
    params:
        command=command_of("summary"),
    message:
        "summary {wildcards.experiment}"
    shell:
        "{params.command:q} 2> {log:q}"


rule judge_claims:
    """A verdict on each claim of both papers."""
    input:
        inputs_of("claims"),
    output:
        PIPELINE.receipt("claims-run"),
        report(f"{RESULTS}/claims.csv", category="Claims"),
    log:
        f"{RESULTS}/logs/claims.log",
    priority: 1000
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources_of("claims"),
    params:
        command=command_of("claims"),
    message:
        "claims"
    shell:
        "{params.command:q} 2> {log:q}"


rule draw_paper:
    """The papers' tables and figures."""
    input:
        inputs_of("paper"),
    output:
        PIPELINE.receipt("paper-run"),
        report(directory(f"{RESULTS}/paper"), patterns=["{name}.png"], category="Figures"),
    log:
        f"{RESULTS}/logs/paper.log",
    priority: 1000
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources_of("paper"),
    params:
        command=command_of("paper"),
    message:
        "the papers' tables and figures"
    shell:
        "{params.command:q} 2> {log:q}"


rule write_report:
    """One self-contained page."""
    input:
        inputs_of("page"),
    output:
        PIPELINE.receipt("page-run"),
        report(f"{RESULTS}/report.html", category="Report"),
    log:
        f"{RESULTS}/logs/page.log",
    priority: 1000
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources_of("page"),
    params:
        command=command_of("page"),
    message:
        "report"
    shell:
        "{params.command:q} 2> {log:q}"


rule write_extended_report:
    """The same page for the extended experiments."""
    input:
        inputs_of("extended"),
    output:
        PIPELINE.receipt("page-extended"),
        f"{RESULTS}/extended.html",
    log:
        f"{RESULTS}/logs/extended.log",
    priority: 1000
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources_of("extended"),
    params:
        command=command_of("extended"),
    message:
        "extended report"
    shell:
        "{params.command:q} 2> {log:q}"
