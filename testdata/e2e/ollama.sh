#!/usr/bin/env bash
# Runs a command against a real Ollama that serves SmolLM3-3B, a small model that can read code, on loopback:
#
#   testdata/e2e/ollama.sh COMMAND [ARG...]
#   source testdata/e2e/ollama.sh; with_ollama COMMAND [ARG...]
#
# The command gets OLLAMA_HOST and MOOT_E2E_OLLAMA_MODEL. Needs micromamba, curl and Python 3.11, and for
# the first run 9 GB of disk and 12 GB of memory.
#
#   MOOT_E2E_DIR       where Ollama and the models are kept (default: .cache/e2e in the checkout)
#   MOOT_E2E_MODEL     a Hugging Face repository with ChatML prompts, that Ollama can import, to serve instead
#   MOOT_E2E_QUANTIZE  q8_0 or q4_K_M, to quantise that one while importing

ollama_scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
ollama_home=${MOOT_E2E_DIR:-$ollama_scripts/../../.cache/e2e}
[[ $ollama_home == /* ]] || ollama_home=$PWD/$ollama_home
ollama_home=$ollama_home/ollama

ollama_say() { echo "ollama.sh: $*" >&2; }

ollama_install() {
	[[ -x $ollama_home/env/bin/ollama ]] && return
	ollama_say "installing Ollama in $ollama_home/env"
	micromamba create --quiet --yes --prefix "$ollama_home/env" --override-channels --channel conda-forge \
		'ollama=*=cpu*' >&2
}

# Replaces the calling shell, so that a background job's id is the server's own.
ollama_exec() {
	exec env -i HOME="$ollama_home/home" PATH=/usr/bin:/bin OLLAMA_MODELS="$ollama_home/models" OLLAMA_NO_CLOUD=1 \
		OLLAMA_NOPRUNE=1 OLLAMA_HOST="$OLLAMA_HOST" "$ollama_home/env/bin/ollama" "$@"
}

# Port 0 lets the kernel choose a free one, which the log then names.
ollama_start() {
	local log=$ollama_scratch/serve.log
	: >"$log"
	OLLAMA_HOST=127.0.0.1:0 ollama_exec serve >"$log" 2>&1 &
	ollama_pid=$!
	for _ in {1..300}; do
		OLLAMA_HOST=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$log")
		[[ -n $OLLAMA_HOST ]] && return
		kill -0 "$ollama_pid" 2>/dev/null || break
		sleep 0.1
	done
	cat "$log" >&2
	ollama_say "the server did not start"
	return 1
}

ollama_stop() {
	if [[ -n $ollama_pid ]]; then
		kill "$ollama_pid" 2>/dev/null
		wait "$ollama_pid"
	fi
	mv -f "$ollama_scratch/serve.log" "$ollama_home/serve.log"
	rm -rf "$ollama_scratch"
}

ollama_download() {
	local file
	for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
		curl --fail --location --silent --show-error --retry 3 --output "$ollama_scratch/weights/$file" --create-dirs \
			"${HF_ENDPOINT:-https://huggingface.co}/$1/resolve/main/$file" || return
	done
}

ollama_convert() {
	python3 -m venv "$ollama_scratch/python" &&
		"$ollama_scratch/python/bin/pip" install --quiet gguf huggingface_hub ml_dtypes numpy safetensors >&2 &&
		"$ollama_scratch/python/bin/python" "$ollama_scripts/smollm3.py" "$ollama_scratch/weights" "$ollama_scratch/weights/model.gguf" >&2
}

# ollama_import NAME SOURCE OPENING [FLAG...]. The template is explicit, since Ollama's own detection can miss it
# without a word. Each answer starts with OPENING.
ollama_import() {
	cat >"$ollama_scratch/weights/Modelfile" <<-MODELFILE
		FROM $2
		TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
		{{ .Content }}<|im_end|>
		{{ end }}<|im_start|>assistant
		$3"""
		PARAMETER stop <|im_end|>
	MODELFILE
	(cd "$ollama_scratch/weights" && ollama_exec create "$1" "${@:4}") >"$ollama_scratch/create.log" 2>&1 && return
	tail -n 3 "$ollama_scratch/create.log" >&2
	return 1
}

# Sets MOOT_E2E_OLLAMA_MODEL, and imports that model unless it is there.
ollama_choose() {
	MOOT_E2E_OLLAMA_MODEL=$(basename "${MOOT_E2E_MODEL:-SmolLM3-3B}" | tr '[:upper:]' '[:lower:]')
	(ollama_exec show "$MOOT_E2E_OLLAMA_MODEL") >/dev/null 2>&1 && return
	ollama_say "downloading $MOOT_E2E_OLLAMA_MODEL"
	if [[ -n ${MOOT_E2E_MODEL:-} ]]; then
		ollama_download "$MOOT_E2E_MODEL" &&
			ollama_import "$MOOT_E2E_OLLAMA_MODEL" . "" ${MOOT_E2E_QUANTIZE:+--quantize "$MOOT_E2E_QUANTIZE"}
	else
		# An empty thought keeps it from thinking, which on a CPU takes minutes for each call.
		ollama_convert && ollama_import "$MOOT_E2E_OLLAMA_MODEL" ./model.gguf $'<think>\n\n</think>\n'
	fi && return
	ollama_say "could not get $MOOT_E2E_OLLAMA_MODEL; set MOOT_E2E_MODEL to another, such as HuggingFaceTB/SmolLM2-135M-Instruct"
	return 1
}

# A subshell, so that the traps and variables stay out of a script that sources this one.
with_ollama() (
	set +e
	if (($# == 0)); then
		ollama_say "usage: ollama.sh COMMAND [ARG...]"
		exit 2
	fi
	mkdir -p "$ollama_home/home" && ollama_install || exit
	ollama_scratch=$(mktemp -d "$ollama_home/run.XXXXXX") || exit
	ollama_pid=
	trap ollama_stop EXIT
	trap 'exit 130' INT TERM HUP
	ollama_start && ollama_choose || exit
	ollama_say "serving $MOOT_E2E_OLLAMA_MODEL at $OLLAMA_HOST"
	export OLLAMA_HOST MOOT_E2E_OLLAMA_MODEL
	"$@"
)

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
	with_ollama "$@"
fi
