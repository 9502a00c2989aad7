//! Facts about this machine.

pub fn cpu_model() -> String {
    use std::io::BufRead;
    let model = std::fs::File::open("/proc/cpuinfo").ok().and_then(|file| {
        let mut lines = std::io::BufReader::new(file).lines().map_while(Result::ok);
        lines.find(|line| line.starts_with("model name"))
    });
    let name = model.as_deref().and_then(|line| line.split_once(':'));
    name.map_or("unknown", |(_, name)| name.trim()).to_owned()
}

/// RAM plus swap, in bytes: by default the kernel refuses any single allocation above it.
pub fn total_memory() -> u64 {
    static TOTAL: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
        let info = rustix::system::sysinfo();
        (info.totalram + info.totalswap) * u64::from(info.mem_unit)
    });
    *TOTAL
}
