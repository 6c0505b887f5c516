"""Proof that a model file works, by loading it as scoring would."""

from sdp_hook.predictors import fusion
from sdp_hook.predictors.catalog import REPOSITORY_FOLDER
from sdp_hook.predictors.faults import FILE_KIND, TABLE_KIND, FaultModel
from sdp_hook.predictors.model_file import SUFFIX, ModelError, ModelFile, parse_model
from sdp_hook.predictors.risk import CHANGE_KIND, SCAN_KIND
from sdp_hook.scoring.models import load_models
from sdp_hook.settings import Settings

KINDS = {
    CHANGE_KIND: "the chance that a fix will change a file's changed lines within a year",
    SCAN_KIND: "the chance that a file is fixed within six months",
    FILE_KIND: "the faults to expect in a class, from the metrics that its file gives",
    TABLE_KIND: "the faults to expect in a class, from a table of all PROMISE metrics",
    fusion.KIND: "whether a function looks defective, from its NASA metrics",
}


def load_usable(name: str, content: bytes, origin: str) -> ModelFile:
    kind = name.removesuffix(SUFFIX)
    if kind not in KINDS or kind == name:
        raise ModelError(
            f"{origin} is not named after a kind of model ({', '.join(KINDS)}); "
            "rename it, or upgrade sdp-hook"
        )
    model = parse_model(content, origin)
    model.require(model.kind == kind, f"its kind is not {kind}")
    if kind == fusion.KIND:
        fusion.FusionModel.from_file(model)
    elif kind in (FILE_KIND, TABLE_KIND):
        FaultModel.from_file(model)
    else:
        try:
            load_models(kind, {name: content}, Settings())
        except ModelError as error:
            raise ModelError(str(error).replace(f"{REPOSITORY_FOLDER}/{name}", origin)) from error
    return model
