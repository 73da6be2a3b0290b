"""Format 2: every record that a model or project file may hold, and the class that stands for it in memory.

The tags and field names here are the format. A class may be renamed or moved by changing its reference, and a field by
writing "stored=attribute". A new field needs a default, and a default never changes. Any other change needs a new
format and an upgrader.
"""

RECORDS: dict[str, tuple[str, str]] = {
    "step": (
        "base.monitor:Step",
        "best mean measure evaluations size swarms chosen positions scores swarm_of text",
    ),
    "curve": ("base.monitor:Curve", "name steps"),
    "read-options": (
        "data.dataset:ReadOptions",
        "kind rate unit laser labels events label target group settings",
    ),
    "event": ("data.dataset:Event", "onset duration label"),
    "left-out": ("data.dataset:LeftOut", "name reason"),
    "features": ("data.rows:Features", "names channels low high unit"),
    "transform": ("data.rows:Transform", ""),
    "kohonen-maps": ("eeg.alpha.maps:KohonenMaps", "scale first second hits unit_classes"),
    "alpha-extractor": ("eeg.alpha.model:AlphaExtractor", "settings columns peak_margin"),
    "alpha-gradient-rule": (
        "eeg.alpha.model:GradientRule",
        "scale first second hits unit_classes back front min_gradient",
    ),
    "alpha-settings": ("eeg.alpha.settings:AlphaSettings", "electrodes seconds start stop alpha_ratio"),
    "alpha-types": ("eeg.alpha.types:AlphaTypes", "names types back front"),
    "eeg-extractor": (
        "eeg.features.extractor:EegExtractor",
        "feature_set channels window rate top keep_clipped skips_marked reference",
    ),
    "eeg-gain-range": ("eeg.features.gain:GainRange", "columns highest lowest"),
    "eeg-scan-rules": (
        "eeg.scanning.rules:ScanRules",
        "classes labels smoothing merge_gap usual_size largest_size",
    ),
    "eeg-candidate": ("eeg.scanning.verdict:Candidate", "onset duration label probability channel"),
    "eeg-stretch": ("eeg.scanning.verdict:Stretch", "onset duration reason"),
    "eeg-review-item": (
        "eeg.scanning.verdict:ReviewItem",
        "onset duration title probability channel accepted",
    ),
    "eeg-review": ("eeg.scanning.verdict:Review", "items model_verdict model_probability"),
    "eeg-scan-verdict": (
        "eeg.scanning.verdict:ScanVerdict",
        "path sample verdict probability reason probabilities warnings truth of_group evidence values "
        "row_probabilities event_class times trace window threshold candidates review skipped "
        "judged_seconds skipped_seconds score reviewed",
    ),
    "eeg-events": (
        "eeg.target:Events",
        "classes column costs positive merged calibrated shares prevalence rules longest seeks_seizures",
    ),
    "classifier": ("estimators.predictors.base:Classifier", "fill predictor temperature"),
    "calibrated-classifier": (
        "estimators.calibration:CalibratedClassifier",
        "fill predictor temperature slope offsets",
    ),
    "naive-bayes": (
        "estimators.predictors.bayes:NaiveBayes",
        "columns centre scale means variances log_priors",
    ),
    "robust-scaling": ("estimators.predictors.ensemble:RobustScaling", "centre scale"),
    "row-ranks": ("estimators.predictors.ensemble:RowRanks", ""),
    "linear": ("estimators.predictors.ensemble:LinearPredictor", "columns weights intercepts"),
    "ensemble-member": ("estimators.predictors.ensemble:Member", "view predictor weight"),
    "ensemble": ("estimators.predictors.ensemble:Ensemble", "views members"),
    "neighbours": (
        "estimators.predictors.neighbours:Neighbours",
        "columns centre scale vectors ballots neighbours",
    ),
    "svm": (
        "estimators.predictors.svm:SvmPredictor",
        "columns centre scale gamma vectors counts coefficients intercepts pooled",
    ),
    "synapse-layer": ("estimators.predictors.synapse:SynapseLayer", "slope centre weight bias"),
    "synapse-net": ("estimators.predictors.synapse:SynapseNet", "columns layers low high"),
    "tree": ("estimators.predictors.trees:Tree", "feature threshold left right shares"),
    "forest": ("estimators.predictors.trees:Forest", "trees"),
    "regressor": ("estimators.regression.predictor:Regressor", "fill predictor half_width"),
    "kernel-regression": (
        "estimators.regression.predictor:KernelPredictor",
        "columns centre weights vectors coefficients intercept pooled",
    ),
    "binned": ("estimators.regression.predictor:Binned", "first edges"),
    "chain": ("estimators.regression.predictor:Chain", "steps"),
    "batch": ("evaluation.batch:Batch", "card classes verdicts given notes file_hashes versions"),
    "contender": ("evaluation.comparison:Contender", "method values curves p_value"),
    "comparison": (
        "evaluation.comparison:Comparison",
        "target seeds contenders provenance notes headline validation",
    ),
    "held-out": ("evaluation.record:HeldOut", "samples truth predicted outputs groups folds reasons"),
    "across": ("evaluation.record:Across", "pooled worst refused control"),
    "confound": ("evaluation.record:Confound", "alone within"),
    "learning-curve": ("evaluation.record:LearningCurve", "sizes tuned untuned"),
    "permutation-test": ("evaluation.record:PermutationTest", "shuffled p_value"),
    "evaluation": (
        "evaluation.record:Evaluation",
        "design noun grouping copies has_parts held_out refused metrics strict baselines across scan "
        "learning_curve permutation_test caveats"
        " confounds unusable by_group",
    ),
    "request": ("evaluation.run:Request", "method seed classes positive settings"),
    "provenance": (
        "evaluation.run:Provenance",
        "request settings sources read_options file_hashes labelling unreadable versions started seconds",
    ),
    "finding": ("evaluation.run:Finding", "key title text columns rows values"),
    "run": (
        "evaluation.run:Run",
        "model evaluation class_counts features selected used importance frequency parameters search_score "
        "curves details notes excluded provenance headline validation warnings findings",
    ),
    "caveat": ("pipeline.caveat:Caveat", "code values"),
    "estimate": ("pipeline.metrics:Estimate", "value low high"),
    "card": (
        "pipeline.model:Card",
        "kind method headline metrics by_group group_source warnings simulated read_options",
    ),
    "model": (
        "pipeline.model:Model",
        "extractor steps predictor checks target summaries derived_features card",
    ),
    "novelty-check": (
        "pipeline.novelty:NoveltyCheck",
        "columns centre scale known limit min_spread trend pooled",
    ),
    "pca": ("pipeline.pca:Pca", "centre weights"),
    "training-sketch": (
        "pipeline.sketch:TrainingSketch",
        "columns centre weights points tolerance chance period",
    ),
    "group-verdict": ("pipeline.verdict:GroupVerdict", "group verdict probability samples judged"),
    "verdict": (
        "pipeline.verdict:Verdict",
        "path sample verdict probability reason probabilities warnings truth of_group evidence values "
        "row_probabilities",
    ),
    "raman-alignment": ("raman.alignment:Alignment", "axis slope"),
    "raman-band-check": ("raman.band_check:BandCheck", "known noise_factor limit pooled"),
    "spectrum-settings": (
        "raman.preparation:SpectrumSettings",
        "crop_low crop_high cosmic_rays smoothing baseline baseline_width derivative normalise",
    ),
    "raman-preparation": (
        "raman.preparation:Preparation",
        "step smoothing baseline baseline_width derivative normalise",
    ),
    "spectrum-rows": ("raman.preparation:SpectrumRows", "axis settings needs_bands"),
    "raman-log-preparation": (
        "raman.preprocessors:LogPreparation",
        "step smoothing baseline baseline_width derivative normalise",
    ),
    "raman-references": (
        "raman.references:References",
        "names axis spectra floors repeats noise variations gain_spread exposure solvent",
    ),
    "rule-details": ("raman.rules.details:RuleDetails", "synthetic detection_limits seed miss_cost measured"),
    "rule-term": ("raman.rules.formula:Term", "weight low high"),
    "rule": ("raman.rules.formula:Rule", "component terms threshold spread by_hand"),
    "rule-mixtures": ("raman.rules.mixtures:Mixtures", "spectra amounts misfits fitted"),
    "rule-predictor": (
        "raman.rules.predictor:RulePredictor",
        "preparation references cosmic_rays rules on_raw_spectra usual_misfit trace likely_total",
    ),
    "alias": ("store.alias:Alias", "former current"),
    "stated-metrics": ("store.v1.runs:StatedMetrics", "groups accuracy balanced_accuracy above_chance"),
    "table-extractor": ("tables.extractor:TableExtractor", "names most_missing width"),
    "table-gap-check": ("tables.gaps:GapCheck", "shares limit"),
    "planted-genes": ("tables.simulate:PlantedGenes", "names"),
    "class-metrics": (
        "targets.classification:ClassMetrics",
        "groups confusion counts accuracy balanced_accuracy sensitivity specificity auc brier "
        "calibration_error",
    ),
    "classes": (
        "targets.classification:Classes",
        "classes column costs positive merged calibrated shares prevalence",
    ),
    "eeg-event-score": (
        "targets.events:EventScore",
        "events false_alarms onset_errors judged_seconds wrongly_flagged_seconds",
    ),
    "scan-metrics": ("targets.events:ScanMetrics", "recordings unscanned"),
    "mixture-component": (
        "targets.mixture:Component",
        "name present amount proportion value threshold disagree",
    ),
    "mixture-verdict": (
        "targets.mixture:MixtureVerdict",
        "path sample verdict probability reason probabilities warnings truth of_group evidence values "
        "row_probabilities components gain shift something_else",
    ),
    "counts": (
        "targets.mixture:Counts",
        "true_positives false_negatives false_positives true_negatives refused_present refused_absent",
    ),
    "mixture-metrics": (
        "targets.mixture:MixtureMetrics",
        "groups accuracy balanced_accuracy counts amount_errors",
    ),
    "mixture": ("targets.mixture:Mixture", "classes column"),
    "profile": ("targets.profile:Profile", "columns means spreads has_tiny_class"),
    "quantity-verdict": (
        "targets.regression:QuantityVerdict",
        "path sample verdict probability reason probabilities warnings truth of_group evidence values "
        "row_probabilities value interval outside_range",
    ),
    "quantity-metrics": (
        "targets.regression:QuantityMetrics",
        "groups count rmse rmse_interval r2 r2_interval bias coverage spread",
    ),
    "quantity": ("targets.regression:Quantity", "classes column unit low high"),
    "vna-extractor": (
        "vna.features:SweepExtractor",
        "frequency pairs parameters measures bands row_per_pair reference",
    ),
    "vna-pair-levels": ("vna.pair_levels:PairLevels", "pairs usual limits"),
    "scan-verdict": (
        "vna.summary:ScanVerdict",
        "path sample verdict probability reason probabilities warnings truth of_group evidence values "
        "row_probabilities pair_evidence",
    ),
    "sweep-summary": ("vna.summary:SweepSummary", "means spreads"),
}
