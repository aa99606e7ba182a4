from importlib.resources import files
from pathlib import Path

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from omegaconf import OmegaConf

from screensim import load_results
from screensim.simulator.cli.arguments import parse_arguments
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import GROUPS, Composer
from screensim.simulator.config.overrides import fix_overrides, literal
from screensim.simulator.config.schema import CrossvalConfig, SimulateConfig

SCHEMAS = {"simulate": SimulateConfig, "crossval": CrossvalConfig}
COMPOSER = Composer("simulate", SimulateConfig)
CONF = Path(str(files("screensim.conf")))


def sweep_of(command, *argv):
    return parse_arguments(command, SCHEMAS[command], list(argv)).sweep()


def options(group):
    return [name for name in COMPOSER.options(group) if name != "custom"]


def test_every_option_can_be_built():
    for index in range(max(len(options(group)) for group in GROUPS)):
        chosen = {group: options(group)[index % len(options(group))] for group in GROUPS}
        needed = ["features.path=x.npy"] if chosen["features"] == "matrix" else []
        overrides = [f"{group}={name}" for group, name in chosen.items()]
        config = COMPOSER.settings([*overrides, *needed, "rules=[]"]).config
        for group, name in chosen.items():
            assert (build(group, getattr(config, group)) is None) == (name == "none")
    rules = COMPOSER.settings([f"rules=[{','.join(options('rules'))}]"]).config.rules
    assert list(rules) == options("rules")
    assert all(build(name, node).target for name, node in rules.items())


@pytest.mark.parametrize("method", options("method"))
def test_a_preset_only_chooses_options(method):
    settings = Composer("crossval", CrossvalConfig).settings([f"method={method}"])
    assert (settings.names["method"], settings.changed) == (method, ())


@pytest.mark.parametrize("path", sorted(CONF.glob("experiment/*/*.yaml")), ids=lambda p: p.stem)
def test_every_experiment_can_be_built(path):
    for settings in sweep_of(path.parent.name, f"+experiment={path.stem}"):
        assert build("learner", settings.config.learner) is not None
        assert build("features", settings.config.features) is not None


def test_the_command_line_wins_over_an_experiments_sweep():
    (settings,) = sweep_of("crossval", "+experiment=paper", "method=m7")
    assert settings.names["method"] == "m7"


def test_an_overridden_preset_is_labelled_so():
    sweep = sweep_of("crossval", "method=m22,m7", "-m", "learner=cost")
    assert [settings.names["method"] for settings in sweep] == ["m22+cost", "m7"]


def test_a_parameter_goes_to_the_swept_options_that_have_it():
    m7, m21 = sweep_of("crossval", "-m", "method=m7,m21", "features.corpus=all")
    assert (m7.changed, m21.config.features["corpus"]) == ((), "all")
    cost, mine = sweep_of("crossval", "-m", "learner=cost,custom", "learner._target_=mine.X")
    assert (cost.changed, mine.config.learner) == ((), {"_target_": "mine.X"})


@examples(max_examples=6)
@given(st.integers(1, 99), st.floats(1e-9, 1e9), st.sampled_from(["0", "1", "0.5"]))
def test_a_sweep_over_numbers_gives_what_hydra_composes(batch, cost, growth):
    overrides = [f"batch={batch}", "method=m7", f"learner.C={cost}", f"batch_growth={growth}"]
    settings, whole = COMPOSER.settings(overrides), COMPOSER.raw(*overrides)
    assert repr(settings.config.learner) == repr(OmegaConf.to_container(whole.learner))
    assert (settings.config.batch, repr(settings.config.batch_growth)) == (
        batch,
        repr(whole.batch_growth),
    )


def test_users_own_options_and_experiments(workspace):
    Path("conf/experiment/simulate").mkdir(parents=True)
    Path("conf/experiment/simulate/my.yaml").write_text("# @package _global_\nbatch: 7\n")
    (settings,) = sweep_of("simulate", "+experiment=my", "--config-dir", "conf")
    assert settings.config.batch == 7


@given(st.text(st.sampled_from("ab1_ ,'\"\\${}[]()=*~&ü"), min_size=1).filter(str.strip))
def test_any_text_survives_hydra(text):
    (override,) = OverridesParser.create().parse_overrides([f"key={literal(text)}"])
    assert OmegaConf.create({"key": override.value()}).key == text


@pytest.mark.parametrize(
    "name", ["Müller (1), 2020", "Crohn's", "R&D", "2024_01", "[a]", "a=b", "${x}", "a*"]
)
def test_file_names_work_as_typed(workspace, name):
    workspace.write(f"{name}.csv")
    (settings,) = sweep_of("crossval", f"review={name}.csv", "-m", f"out={name}")
    assert (settings.config.review, settings.config.out) == (f"{name}.csv", name)


def test_a_list_of_files_with_commas_and_a_home_folder(workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    workspace.write("Müller (1), 2020.csv", seed=5)
    workspace.simulate("-m", "review=Müller (1), 2020.csv,~/reviews/a.csv", out="~/2024_01")
    assert list(load_results("2024_01").runs["review"]) == ["Müller (1), 2020", "a"]


def test_labels_and_headings_work_as_typed(workspace):
    typed = ["read.label=[YES/NO (AA),YES/NO (BB)]", 'read.relevant=["Kept, gladly",01,true,""]']
    first, second = sweep_of("crossval", *typed, "-m", "read.maybe=include,exclude")
    assert first.config.read.label == ["YES/NO (AA)", "YES/NO (BB)"]
    assert first.config.read.relevant == ["Kept, gladly", "01", "true", ""]
    assert second.config.read.maybe == "exclude"


def test_joined_files_are_one_review_and_may_share_the_studys_folder(workspace, replayed):
    for _ in range(2):
        workspace.simulate("read.join=true", out="reviews")
    assert list(load_results("reviews").runs["n_records"]) == [60 + 70 + 80]
    assert len(replayed) == 1
    workspace.write("reviews/d.csv", 30, seed=9)
    assert "has changed" in workspace.simulate("read.join=true", out="reviews", status=1)
    assert "read.join" in workspace.simulate("read.included=reviews/a.csv", status=1)


def test_text_that_hydra_refuses_is_quoted():
    assert fix_overrides("simulate", ["read.title=Título (en)"]) == ["read.title='Título (en)'"]


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("repeat=3", "Did you mean 'repeats'?"),
        ("+repeat=3", "no key 'repeat'"),
        ("repeats=0", "repeats must be at least 1"),
        ("repeats=many", "many"),
        ("seed=-1", "seed"),
        ("method=m99", "no option 'm99'"),
        ("method=21", "no option '21'"),
        ("method=[m7,m21]", "takes one option"),
        ("-m method=m7,m21 features.corpse=x", "no key 'features.corpse'"),
        ("batch=1,2", "Add -m"),
        ("-m batch=1,1.5", "batch"),
        ("-m batch=1,0", "batch must be at least 1"),
        ("-m learner.C=1,-1", "learner:"),
        ("-m report=true,false", "cannot be swept"),
        ("until=never", "until must be"),
        ("targets=[1.5]", "target must be"),
        ("stop.target=0.9", "no key 'stop.target'"),
        ("learner=custom", "learner._target_ needs a value"),
        ("learner=custom learner._target_=nowhere.X", "No module named 'nowhere'"),
        ("learner=custom learner._target_=mine.Centroid learner.powr=2", "powr"),
        ("learner=custom learner._target_=sklearn.svm.SVC learner.C=-1", "'C'"),
        ("review=absent.csv", "absent.csv: no such file"),
        ("my.csv", "review=my.csv"),
    ],
)
def test_mistakes_fail_before_any_work(workspace, argv, message):
    assert message in workspace.simulate(*argv.split(), status=1)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("argv", "shown"),
    [("--help", "elas_u4"), ("review=é.csv --cfg job -m batch=3,4", "batch: 3")],
)
def test_hydras_flags(workspace, capsys, argv, shown):
    with pytest.raises(SystemExit, match="0"):
        workspace.run("simulate", *argv.split())
    assert shown in capsys.readouterr().out
