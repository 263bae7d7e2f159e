//! What gcc's flags say of the processors that the code must run on.

use super::flags::is_in;
use crate::driver::arguments::Architecture;

/// gcc's names for those that have x86-64-v3.
const WITH_V3: &str = "x86-64-v3 x86-64-v4 haswell core-avx2 broadwell skylake* skx cascadelake cooperlake cannonlake \
    icelake-* tigerlake rocketlake alderlake raptorlake meteorlake arrowlake* lunarlake pantherlake sapphirerapids \
    emeraldrapids graniterapids* diamondrapids gracemont sierraforest grandridge clearwaterforest knl knm bdver4 znver* \
    shijidadao";

/// The parts of x86-64-v3 that sic uses, and that a flag can take away.
const FEATURES: [&str; 5] = ["avx", "avx2", "bmi", "bmi2", "lzcnt"];

#[derive(Default)]
pub struct ProcessorFlags {
    named: Architecture,
    /// As in gcc, these count wherever they stand, before `-march` or after it.
    is_denied: [bool; FEATURES.len()],
}

impl ProcessorFlags {
    /// Says whether the flag is one of its own.
    pub fn read(&mut self, flag: &str) -> bool {
        if let Some(name) = flag.strip_prefix("-march=") {
            self.named = match name {
                "native" => Architecture::Native,
                _ if is_in(WITH_V3, name) => Architecture::V3,
                _ => Architecture::V2,
            };
            return true;
        }
        let denied = flag.strip_prefix("-mno-");
        let name = denied.or(flag.strip_prefix("-m"));
        let feature = FEATURES.iter().position(|&feature| Some(feature) == name);
        feature.inspect(|&feature| self.is_denied[feature] = denied.is_some()).is_some()
    }

    pub fn architecture(&self) -> Architecture {
        if self.is_denied.contains(&true) { Architecture::V2 } else { self.named }
    }
}
