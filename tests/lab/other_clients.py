"""Pointing Codex CLI, Gemini CLI and opencode at the scripted model, past their first questions."""

import json


def prepare_other_clients(home, url):
    """Returns the variables that they need."""
    codex = f"""
        model = "mock-model"
        model_provider = "mock"
        check_for_update_on_startup = false
        approval_policy = "on-request"
        sandbox_mode = "workspace-write"
        analytics.enabled = false
        model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses" }}
        projects."{home}/app".trust_level = "trusted"
        projects."{home}/api".trust_level = "trusted"
    """
    gemini = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "model": {"name": "gemini-2.5-flash"},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    }
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "made-up"},
        "models": {"mock-model": {}},
    }
    opencode = {
        "model": "mock/mock-model",
        "provider": {"mock": provider},
        "enabled_providers": ["mock"],
        "autoupdate": False,
        "share": "disabled",
        "permission": {"bash": {"touch *": "ask"}},
    }
    for name, content in {
        ".codex/config.toml": codex,
        ".gemini/settings.json": json.dumps(gemini),
        ".config/opencode/opencode.json": json.dumps(opencode),
    }.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content)
    return {
        "GEMINI_API_KEY": "made-up",
        "GOOGLE_GEMINI_BASE_URL": url,
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "npm_config_offline": "true",
    }
