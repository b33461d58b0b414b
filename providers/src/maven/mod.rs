//! `maven:GROUP:ARTIFACT:VERSION`, written against the public API alone.

mod version;

use classvault::limits::network::MAX_MAVEN_METADATA_BYTES;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Setting, Url, async_trait};
use classvault_providers::open::{Resolved, Scheme};
use classvault_providers::remote::Fetcher;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use version::{Version, VersionRange};

/// The vault that the Maven plugin attaches, or else the JAR.
const EXTENSIONS: [&str; 2] = ["vault", "jar"];
const SNAPSHOT: &str = "-SNAPSHOT";

/// Finds artifacts in Maven repositories. It follows no dependencies: a vault holds its own.
pub struct MavenScheme {
    repositories: Vec<Url>,
}

impl MavenScheme {
    /// Searches these repositories, in order.
    pub fn new(repositories: Vec<Url>) -> Self {
        Self { repositories }
    }

    /// The highest version in any repository that is in `range` and is no snapshot.
    async fn highest(
        &self,
        artifact: &Coordinates,
        range: &VersionRange,
        fetcher: &Fetcher,
    ) -> Result<Option<String>> {
        let mut all = Vec::new();
        for repository in &self.repositories {
            let listed = versioning(artifact.file(repository, &[METADATA]), fetcher).await?;
            all.extend(listed.versions.version.into_iter().chain(listed.release));
        }
        all.retain(|it| {
            is_name(it) && !it.ends_with(SNAPSHOT) && range.contains(&Version::parse(it))
        });
        Ok(all.into_iter().max_by_key(|it| Version::parse(it)))
    }
}

#[async_trait]
impl Scheme for MavenScheme {
    async fn resolve(&self, name: &Url, fetcher: &Fetcher) -> Result<Resolved> {
        let usage = |cause, remedy| Error::new(ErrorKind::Usage, redacted(name), cause, remedy);
        let malformed = || {
            let remedy = "write maven:GROUP:ARTIFACT:VERSION, with a version, latest, or a range such as [1.2,2)";
            usage("names no artifact", remedy)
        };
        let artifact = Coordinates::parse(name).ok_or_else(malformed)?;
        if self.repositories.is_empty() {
            let error = usage("needs a Maven repository", "give its URL");
            return Err(error.with_setting(Setting::Repository));
        }
        let version = match VersionRange::parse(&artifact.version) {
            Some(range) => self.highest(&artifact, &range, fetcher).await?,
            None if is_name(&artifact.version) => Some(artifact.version.clone()),
            None => return Err(malformed()),
        };
        let Some(version) = version else {
            return Ok(Resolved::Locations(Vec::new()));
        };
        let mut urls = Vec::new();
        for repository in &self.repositories {
            let mut file_version = version.clone();
            if let Some(base) = version.strip_suffix(SNAPSHOT) {
                let listed = versioning(artifact.file(repository, &[&version, METADATA]), fetcher);
                if let Some(Snapshot {
                    timestamp: Some(time),
                    build_number,
                }) = listed.await?.snapshot
                {
                    file_version = format!("{base}-{time}-{build_number}");
                }
            }
            let file = |extension| format!("{}-{file_version}.{extension}", artifact.artifact);
            urls.extend(EXTENSIONS.map(|it| artifact.file(repository, &[&version, &file(it)])));
        }
        Ok(Resolved::Locations(urls))
    }

    fn series(&self, name: &Url) -> Url {
        let series =
            Coordinates::parse(name).map(|it| format!("maven:{}:{}", it.group, it.artifact));
        series
            .and_then(|text| text.parse().ok())
            .unwrap_or_else(|| name.clone())
    }
}

struct Coordinates {
    group: String,
    artifact: String,
    version: String,
}

impl Coordinates {
    fn parse(name: &Url) -> Option<Self> {
        let text = percent_decode_str(name.path()).decode_utf8().ok()?;
        let parts = Vec::from_iter(text.split(':').map(String::from));
        let [group, artifact, version] = parts.try_into().ok()?;
        (group.split('.').all(is_name) && is_name(&artifact)).then_some(Self {
            group,
            artifact,
            version,
        })
    }

    /// A file below the artifact's folder. Each part is escaped.
    fn file(&self, repository: &Url, rest: &[&str]) -> Url {
        let mut url = repository.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty()
                .extend(self.group.split('.'))
                .push(&self.artifact)
                .extend(rest);
        }
        url
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._+".contains(c))
}

const METADATA: &str = "maven-metadata.xml";

#[derive(Deserialize)]
struct Metadata {
    versioning: Versioning,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Versioning {
    release: Option<String>,
    versions: Versions,
    snapshot: Option<Snapshot>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Versions {
    version: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Snapshot {
    timestamp: Option<String>,
    build_number: u64,
}

/// What a `maven-metadata.xml` lists, which is nothing if there is none.
async fn versioning(url: Url, fetcher: &Fetcher) -> Result<Versioning> {
    let Some(bytes) = fetcher.get(&url, MAX_MAVEN_METADATA_BYTES).await? else {
        return Ok(Versioning::default());
    };
    let metadata: Metadata = quick_xml::de::from_reader(&bytes[..]).map_err(|error| {
        let remedy = "check the repository's URL and credentials";
        Error::new(
            ErrorKind::Io,
            redacted(&url),
            "is no Maven metadata",
            remedy,
        )
        .caused_by(error)
    })?;
    Ok(metadata.versioning)
}
