"""A small local language model plays one battle, and says what it did.

uv run --extra examples python examples/language_model.py
"""

import argparse
import json

from transformers import pipeline

from vgc_rl.config import Config
from vgc_rl.envs import TextEnv, TextRules


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="Or a folder."
    )
    parser.add_argument("--format", default="gen9randombattle")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    model = pipeline("text-generation", arguments.model, dtype="float32")
    with TextEnv("random", Config(format=arguments.format), TextRules(damage=0.1)) as env:
        text, done, total, steps, illegal = env.reset(arguments.seed), False, 0.0, 0, 0
        while not done:
            actions = json.dumps(env.info["valid_actions"], ensure_ascii=False)
            chat = [
                {"role": "system", "content": env.info["instructions"]},
                {"role": "user", "content": f"{text}\n\nValid actions: {actions}\n\nChoose one."},
                {"role": "assistant", "content": '{"'},  # A small model needs to be started off.
            ]
            [reply] = model(
                chat,
                max_new_tokens=64,
                do_sample=False,
                stop_strings=["}}" if "vgc" in arguments.format else "}"],
                tokenizer=model.tokenizer,
            )
            text, reward, done, info = env.step(reply["generated_text"][-1]["content"])
            total, steps, illegal = total + reward, steps + 1, illegal + info["illegal"]
            print(f"{steps:>3} {reward:+.2f}", info["played"], info["illegal_reason"] or "")
    print(
        f"{info['end_reason']}: a reward of {total:.2f}; {illegal} of {steps} answers were illegal."
    )


if __name__ == "__main__":
    main()
