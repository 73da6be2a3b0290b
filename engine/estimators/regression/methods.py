"""Each method's settings and estimator for a quantity. Importing this loads no estimator."""

from ...base.settings import Settings
from . import settings

REGRESSORS: dict[str, tuple[type[Settings], str]] = {
    name: (declared, f"{__package__}.{reference}")
    for name, declared, reference in (
        ("auto", settings.AutoRegressorSettings, "auto:AutoRegressor"),
        ("pls", settings.PlsSettings, "plain:PlsRegressor"),
        ("ridge", settings.RidgeSettings, "plain:RidgeRegressor"),
        ("svr", settings.SvrSettings, "plain:SvrRegressor"),
        ("bgsa", settings.BgsaRegressorSettings, "searches:BgsaRegressor"),
        ("bgsa-stepwise", settings.BgsaRegressorSettings, "searches:StepwiseBgsaRegressor"),
        ("pso", settings.SwarmRegressorSettings, "searches:PsoRegressor"),
        ("tpm", settings.TpmRegressorSettings, "searches:TpmRegressor"),
        ("bpso", settings.BandSettings, "searches:BpsoRegressor"),
        ("ga", settings.GaRegressorSettings, "searches:GaRegressor"),
        ("aco", settings.AcoRegressorSettings, "searches:AcoRegressor"),
        ("sa", settings.BandSettings, "searches:SaRegressor"),
        ("random", settings.BandSettings, "searches:RandomSearchRegressor"),
        ("grid", settings.GridRegressorSettings, "searches:GridRegressor"),
    )
}
