//! The formats of vendors' tokens.

use std::ops::Range;
use std::sync::OnceLock;

use crate::base::ascii::Ascii;

/// The token's name, text that each token holds, and the whole format. A pattern is compiled only
/// for a line that holds its text. A group in it is the secret part.
const FORMATS: &[(&str, &str, &str)] = &[
    ("GitHub token", "gh", r"\bgh[pousr]_[A-Za-z0-9]{36,}"),
    ("GitHub token", "ghs_", r"\bghs_\d+_eyJ[\w.-]{100,}"),
    ("GitHub token", "github_pat_", r"\bgithub_pat_\w{60,}"),
    (
        "GitLab token",
        "gl",
        r"\bgl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[\w-]{20,}",
    ),
    (
        "AWS access key",
        "IA",
        r"\b(?:AKIA|ASIA|ABIA)[A-Z0-9]{16}\b",
    ),
    ("Amazon Bedrock key", "ABSK", r"\bABSK[A-Za-z0-9+/]{100,}"),
    (
        "Alibaba Cloud access key",
        "LTAI",
        r"\bLTAI[A-Za-z0-9]{20}\b",
    ),
    (
        "Azure storage key",
        "AccountKey=",
        r"AccountKey=([A-Za-z0-9+/]{86})==",
    ),
    (
        "Microsoft Entra client secret",
        "Q~",
        r"\b[\w~.]{3}\dQ~[\w~.-]{31,34}",
    ),
    ("Google API key", "AIza", r"\bAIza[\w-]{35}"),
    ("Google OAuth secret", "GOCSPX-", r"\bGOCSPX-[\w-]{28}"),
    ("Google access token", "ya29.", r"\bya29\.[\w.-]{50,}"),
    (
        "Anthropic key",
        "sk-ant-",
        r"\bsk-ant-[a-z]+\d\d-[\w-]{40,}",
    ),
    ("OpenRouter key", "sk-or-v1-", r"\bsk-or-v1-[a-f0-9]{64}"),
    (
        "OpenAI key",
        "sk-",
        r"\bsk-(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48}\b)",
    ),
    ("Hugging Face token", "hf_", r"\bhf_[A-Za-z0-9]{34,}"),
    ("Groq key", "gsk_", r"\bgsk_[A-Za-z0-9]{48,}"),
    ("xAI key", "xai-", r"\bxai-[A-Za-z0-9]{70,}"),
    ("Perplexity key", "pplx-", r"\bpplx-[A-Za-z0-9]{48}"),
    ("Replicate token", "r8_", r"\br8_[A-Za-z0-9]{37}"),
    (
        "LangSmith key",
        "lsv2_",
        r"\blsv2_(?:pt|sk)_[a-f0-9]{32}_[a-f0-9]{10}",
    ),
    ("Pinecone key", "pcsk_", r"\bpcsk_\w{60,}"),
    (
        "Stripe key",
        "k_",
        r"\b[sr]k_(?:live|test|prod)_[A-Za-z0-9]{24,}",
    ),
    (
        "Stripe webhook secret",
        "whsec_",
        r"\bwhsec_[A-Za-z0-9+/]{32,}",
    ),
    ("Square token", "sq0", r"\bsq0(?:atp|csp)-[\w-]{22,}"),
    (
        "Braintree token",
        "access_token$",
        r"access_token\$production\$[a-z0-9]{16}\$[a-f0-9]{32}",
    ),
    (
        "Shopify token",
        "shp",
        r"\bshp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",
    ),
    (
        "Slack token",
        "xox",
        r"\bxox[abeoprs]-\d+-[A-Za-z0-9-]{20,}",
    ),
    ("Slack app token", "xapp-", r"\bxapp-\d-[A-Za-z0-9-]{30,}"),
    (
        "Slack webhook",
        "hooks.slack.com",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w+/)+(\w{20,})",
    ),
    (
        "Discord webhook",
        "/api/webhooks/",
        r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{60,})",
    ),
    ("Telegram bot token", ":AA", r"\d{8,10}:AA[\w-]{33}"),
    ("Twilio key", "SK", r"\bSK[a-f0-9]{32}\b"),
    ("SendGrid key", "SG.", r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    ("Mailchimp key", "-us", r"\b[a-f0-9]{32}-us\d{1,2}\b"),
    ("Brevo key", "xkeysib-", r"\bxkeysib-[a-f0-9]{64}-\w{16}"),
    (
        "Resend key",
        "re_",
        r"\bre_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b",
    ),
    ("npm token", "npm_", r"\bnpm_[A-Za-z0-9]{36}"),
    ("PyPI token", "pypi-", r"\bpypi-AgE[\w-]{50,}"),
    ("RubyGems key", "rubygems_", r"\brubygems_[a-f0-9]{48}"),
    ("NuGet key", "oy2", r"\boy2[a-z0-9]{43}\b"),
    ("Docker Hub token", "dckr_", r"\bdckr_[po]at_[\w-]{27,}"),
    ("Artifactory key", "AKCp", r"\bAKCp[A-Za-z0-9]{69}"),
    ("DigitalOcean token", "_v1_", r"\bdo[por]_v1_[a-f0-9]{64}"),
    ("Heroku key", "HRKU-", r"\bHRKU-[\w-]{36,}"),
    ("Netlify token", "nfp_", r"\bnfp_[A-Za-z0-9]{36}"),
    ("Fly.io token", "fo1_", r"\bfo1_[\w-]{43}"),
    (
        "Supabase key",
        "sb",
        r"\b(?:sbp_[a-f0-9]{40}|sb_secret_[\w-]{30,})",
    ),
    (
        "PlanetScale token",
        "pscale_",
        r"\bpscale_(?:tkn|pw|oauth)_[\w.-]{32,}",
    ),
    ("Databricks token", "dapi", r"\bdapi[a-f0-9]{32}\b"),
    ("Vault token", "hv", r"\bhv[sb]\.[\w-]{24,}"),
    (
        "Terraform token",
        ".atlasv1.",
        r"\b[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,}",
    ),
    ("Pulumi token", "pul-", r"\bpul-[a-f0-9]{40}"),
    (
        "Doppler token",
        "dp.",
        r"\bdp\.(?:pt|st|ct|sa)\.(?:[\w-]+\.)?[A-Za-z0-9]{40,}",
    ),
    ("1Password token", "ops_eyJ", r"\bops_eyJ[\w+/-]{200,}"),
    (
        "age key",
        "AGE-SECRET-KEY-1",
        r"\bAGE-SECRET-KEY-1[A-Z0-9]{58}",
    ),
    ("Tailscale key", "tskey-", r"\btskey-[a-z]+-\w+-\w{20,}"),
    (
        "Grafana token",
        "gl",
        r"\b(?:glsa_\w{32}_[a-f0-9]{8}|glc_[A-Za-z0-9+/]{32,})",
    ),
    ("New Relic key", "NRAK-", r"\bNRAK-[A-Z0-9]{27}"),
    ("Sentry token", "sntry", r"\bsntry[su]_[\w+/=]{60,}"),
    ("SonarQube token", "sq", r"\bsq[uap]_[a-f0-9]{40}"),
    ("Postman key", "PMAK-", r"\bPMAK-[a-f0-9]{24}-[a-f0-9]{34}"),
    ("Atlassian token", "ATATT3", r"\bATATT3[\w=-]{100,}"),
    ("Linear key", "lin_api_", r"\blin_api_[A-Za-z0-9]{40}"),
    ("Notion token", "ntn_", r"\bntn_[A-Za-z0-9]{46}"),
    (
        "Airtable token",
        "pat",
        r"\bpat[A-Za-z0-9]{14}\.[a-f0-9]{64}",
    ),
    ("Figma token", "figd_", r"\bfigd_[\w-]{40,}"),
    (
        "Mapbox secret token",
        "sk.eyJ",
        r"\bsk\.eyJ[\w-]{30,}\.[\w-]{20,}",
    ),
];

/// The tokens in `line`, each with its name.
pub fn tokens(line: &str) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    static COMPILED: [OnceLock<Ascii>; FORMATS.len()] = [const { OnceLock::new() }; FORMATS.len()];
    let likely = FORMATS
        .iter()
        .zip(&COMPILED)
        .filter(|((_, text, _), _)| line.contains(text));
    likely.flat_map(move |((name, _, pattern), compiled)| {
        let found = compiled.get_or_init(|| Ascii::new(pattern)).all(line);
        found.map(|(start, token)| (*name, start..start + token.len()))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;

    use super::*;

    #[test]
    fn every_format_is_found_through_its_text() {
        let mut runner = proptest::test_runner::TestRunner::deterministic();
        for (name, _, pattern) in FORMATS {
            let plain = format!(
                "(?-u){}",
                pattern.replace(r"\b", "").replace(r"[\w~.]", "[a-z]")
            );
            let sample = proptest::string::string_regex(&plain)
                .unwrap()
                .new_tree(&mut runner)
                .unwrap()
                .current();
            assert!(
                tokens(&format!("x = '{sample}'")).any(|(found, _)| found == *name),
                "{name}: {sample}"
            );
        }
    }
}
