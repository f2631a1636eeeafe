import json

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save

import hitherto
from hitherto.providers.models import EMBEDDER_VARIABLE, embedder_for, reranker_for
from tests.talk import texts, user

VOCABULARY = {word: number for number, word in enumerate(["[UNK]", "[CLS]", "[SEP]", "tea", "heron"])}


def model_folder(folder, nodes, table):
    """A real ONNX model and tokenizer, small enough to know what they must give."""
    inputs = [
        helper.make_tensor_value_info(n, TensorProto.INT64, ["b", "n"])
        for n in ("input_ids", "token_type_ids")
    ]
    output = helper.make_tensor_value_info("out", TensorProto.FLOAT, None)
    graph = helper.make_graph(
        nodes, "tiny", inputs, [output], [numpy_helper.from_array(np.float32(table), "table")]
    )
    save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]),
        folder / "model.onnx",
    )
    tokenizer = {
        "version": "1.0",
        "truncation": {"max_length": 8, "strategy": "LongestFirst", "stride": 0, "direction": "Right"},
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": VOCABULARY, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def counter(tmp_path):
    """Its vector counts "tea" and "heron", and only its first token has a third number."""
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["out"])]
    return model_folder(tmp_path, nodes, [[0, 0, 0], [0, 0, 1e-6], [0, 0, 0], [1, 0, 0], [0, 1, 0]])


def test_a_text_longer_than_the_models_limit_is_read_to_its_end(counter):
    [vector] = embedder_for(counter)(["tea " * 600 + "heron " * 800])
    assert vector == pytest.approx([0.6, 0.8, 0], abs=1e-4)


def test_vectors_come_back_in_the_order_of_the_texts(counter):
    vectors = embedder_for(f"{counter}:model.onnx")(["tea x x", "heron", "tea", "x heron x", "tea " * 300])
    assert vectors.argmax(axis=1).tolist() == [0, 1, 0, 1, 0]


def test_a_models_own_pooling_is_followed(counter):
    (counter / "1_Pooling").mkdir()
    (counter / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    assert embedder_for(counter)(["heron"])[0] == pytest.approx([0, 0, 1])


def test_a_cross_encoder_reranks_by_its_best_window(tmp_path):
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["worth"]),
        helper.make_node("Cast", ["token_type_ids"], ["in_text"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["worth", "in_text"], ["counted"]),
        helper.make_node("ReduceMax", ["counted"], ["out"], axes=[1]),
    ]
    folder = model_folder(tmp_path, nodes, [0, 0, 0, 1, 5])
    assert reranker_for(folder)("heron", ["tea", "x " * 900 + "heron", "x"]) == [1, 5, 0]
    with hitherto.open(":memory:", embedder=False) as db:
        db.remember(user("tea tea", "some tea for the heron"))
        assert texts(db.recall("tea", reranker=str(folder)))[0] == "some tea for the heron"


@pytest.mark.parametrize(("file", "cause"), [("other.txt", "Can't get"), ("model.onnx", "tokenizer.json")])
def test_a_folder_that_is_not_a_model_says_what_it_lacks(tmp_path, file, cause):
    (tmp_path / file).write_text("?")
    with pytest.raises(hitherto.Error, match=cause):
        embedder_for(tmp_path)(["tea"])


def test_the_environment_chooses_only_when_the_caller_does_not(monkeypatch, counter):
    monkeypatch.setenv(EMBEDDER_VARIABLE, "none")
    assert embedder_for(None) is None
    assert embedder_for(counter).name == counter.name


@pytest.mark.parametrize("spec", [True, 3, "", b"x"])
def test_what_is_no_embedder_is_refused_at_open(spec):
    with pytest.raises(hitherto.Error, match="as an embedder"):
        hitherto.open(":memory:", embedder=spec)


def test_the_default_models_vector_does_not_depend_on_its_batch(default_embedder):
    embed = embedder_for("default")
    alone = embed(["My dog barks"])[0]
    same, puppy, tax = embed(["My dog barks", "Our puppy howls", "Tax is due"])
    assert same.tolist() == alone.tolist()
    assert same @ puppy > same @ tax + 0.3
