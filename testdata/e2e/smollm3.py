"""Download SmolLM3-3B and write it as a 4-bit GGUF file, since Ollama cannot import its weights as published.

Usage: smollm3.py WORK_FOLDER OUT.gguf
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import ml_dtypes
import numpy
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors import deserialize

REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
Weights = NDArray[numpy.float32]


def tensors(folder: Path) -> Iterator[tuple[str, Weights]]:
    for shard in sorted(folder.glob("*.safetensors")):
        for name, stored in deserialize(shard.read_bytes()):
            values = numpy.frombuffer(stored["data"], ml_dtypes.bfloat16)
            yield name, values.astype(numpy.float32).reshape(stored["shape"])


def interleaved(rows: Weights, head_size: int) -> Weights:
    """Pair row i of each head with row i + head_size/2, which is how llama.cpp applies rotary positions."""
    within_head = numpy.arange(head_size).reshape(2, -1).T.ravel()
    head_starts = numpy.arange(0, len(rows), head_size)
    return rows[numpy.add.outer(head_starts, within_head).ravel()]


def add_vocabulary(out: gguf.GGUFWriter, folder: Path, size: int) -> None:
    published = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    words, types = [""] * size, [gguf.TokenType.NORMAL] * size
    for word, index in published["model"]["vocab"].items():
        words[index] = word
    for extra in published["added_tokens"]:
        words[extra["id"]] = extra["content"]
        types[extra["id"]] = gguf.TokenType.CONTROL if extra["special"] else gguf.TokenType.USER_DEFINED
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("llama-bpe")
    out.add_token_list(words)
    out.add_token_types(types)
    out.add_add_bos_token(False)
    # Without the published chat template, Ollama takes the Modelfile's.
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.chat_template = None
    special.add_to_gguf(out)


def convert(folder: Path, target: Path) -> None:
    shape = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    head_size = shape["hidden_size"] // shape["num_attention_heads"]
    out = gguf.GGUFWriter(target, "smollm3")
    for record, key in (
        (out.add_block_count, "num_hidden_layers"),
        (out.add_context_length, "max_position_embeddings"),
        (out.add_embedding_length, "hidden_size"),
        (out.add_feed_forward_length, "intermediate_size"),
        (out.add_head_count, "num_attention_heads"),
        (out.add_head_count_kv, "num_key_value_heads"),
        (out.add_layer_norm_rms_eps, "rms_norm_eps"),
        (out.add_rope_freq_base, "rope_theta"),
    ):
        record(shape[key])
    out.add_rope_dimension_count(head_size)
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    add_vocabulary(out, folder, shape["vocab_size"])

    renamed = gguf.TensorNameMap(gguf.MODEL_ARCH.SMOLLM3, shape["num_hidden_layers"])
    for name, values in tensors(folder):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = interleaved(values, head_size)
        if values.ndim == 1:
            kind = gguf.GGMLQuantizationType.F32
        elif "embed_tokens" in name:  # it is the output layer too, where four bits cost most
            kind = gguf.GGMLQuantizationType.Q8_0
        else:
            kind = gguf.GGMLQuantizationType.Q4_0
        out.add_tensor(renamed[name.removesuffix(".weight")] + ".weight", gguf.quantize(values, kind), raw_dtype=kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    downloaded = snapshot_download(REPOSITORY, local_dir=sys.argv[1], allow_patterns=["*.json", "*.safetensors"])
    convert(Path(downloaded), Path(sys.argv[2]))
