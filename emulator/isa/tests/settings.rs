use mipskit_isa::{Cache, Class, Convention, CpuModel, FReg, Op, Pops, Reg, SettingsError, StackPointer};

#[test]
fn a_cpu_file_changes_its_base() {
    let text = "base = 'cached'\nbranch-lead = 2\nicache = false\n[latency]\ndiv = 10\nfdiv.s = 9\n'fmul.d' = 7\n\
                [busy]\nmul = 1\n[dcache]\nways = 4\n";
    let model = CpuModel::from_toml(text).unwrap();
    assert_eq!((model.branch_lead, model.icache, model.dcache), (2, None, Some(Cache { ways: 4, ..Cache::STANDARD })));
    let timings = [Op::Div, Op::DivS, Op::MulD, Op::Mul].map(|op| model.timing(op));
    assert_eq!(timings.map(|timing| (timing.latency, timing.busy)), [(10, 10), (9, 6), (7, 0), (4, 1)]);
}

#[test]
fn a_class_overrides_its_group_of_costs() {
    let model = CpuModel::from_toml("[cost]\nstore = 9\nmemory = 4\ndivide = 50\nother = 2").unwrap();
    let classes = [Class::Store, Class::Load, Class::Divu, Class::Alu];
    assert_eq!(classes.map(|class| model.costs.unwrap()[class as usize]), [9, 4, 50, 2]);
}

#[test]
fn a_convention_file_changes_its_base() {
    let text = "base = 'caller-save'\r\narguments = ['$t0', 't1']\r\nsaved = ['$sp', '$s0']\r\nreserved = ['$t9']\r\n\
                float-saved = ['$f20']\r\nalignment = 16\r\npops = 'callee'\r\nstack-pointer = 'next-free'\r\n\
                fixed-gp = false\r\ncollectors = ['collect']";
    let expected = Convention {
        name: "custom".into(),
        arguments: vec![Reg::T0, Reg::T1],
        saved: vec![Reg::S0],
        reserved: Convention::ALWAYS_RESERVED.into_iter().chain([Reg::T9]).collect(),
        float_saved: vec![FReg::F20],
        alignment: 16,
        pops: Pops::Callee,
        stack_pointer: StackPointer::NextFree,
        fixed_gp: false,
        collectors: vec!["collect".into()],
        ..Convention::caller_save()
    };
    assert_eq!(Convention::from_toml(text), Ok(expected));
}

fn check<T: std::fmt::Debug>(read: fn(&str) -> Result<T, SettingsError>, mistakes: &[(&str, &str)]) {
    for (text, wanted) in mistakes {
        let SettingsError { line, column, message } = read(text).expect_err(text);
        let found = format!("{line}:{column}: {message}");
        assert!(found.starts_with(wanted), "{text}\n{found}");
    }
}

#[test]
fn a_mistake_in_a_cpu_file_names_its_key() {
    let mistakes = [
        ("\nbranch_lead = 1", "2:1: unknown key `branch_lead`; expected `base`, `branch-lead`"),
        ("'latency.load' = 3", "1:1: unknown key `latency.load`"),
        ("base = 'fast'", "1:8: `base` must be `classic`, `textbook`, `cached`, `4kc` or `24kf`"),
        ("latency = 3", "1:11: `latency` must be a table"),
        ("[latency]\nlaod = 3", "2:1: unknown key `latency.laod`"),
        ("[latency]\nload = '3'", "2:8: `latency.load` must be a whole number from 1 to 200"),
        ("[latency]\nalu = 2", "2:7: `latency.alu` must be 1"),
        ("[busy]\nload = 2", "2:1: unknown key `busy.load`"),
        ("[icache]\nbytes = 1000", "2:9: `icache.bytes` must be a power of two"),
        ("[icache]\nbytes = 32", "1:2: `icache` has fewer `bytes`"),
        ("[dcache]\nways = 'full'", "2:8: `dcache.ways` must be a power of two, or `\"all\"`"),
        ("[dcache]\nways = 'all'\nbytes = 16", "1:2: `dcache` has fewer `bytes`"),
        ("[dcache]\nline-bytes = 2", "2:14: `dcache.line-bytes` must be a power of two from 4"),
        ("[dcache]\nreplacement = 'mru'", "2:15: `dcache.replacement` must be `lru`, `fifo` or `random`"),
        ("forwarding = 'no'", "1:14: `forwarding` must be `true` or `false`"),
        ("predictor = 'two-bit'", "1:13: `predictor` must be a table"),
        ("[predictor]\nkind = 'gshare'", "2:8: `predictor.kind` must be `not-taken`, `backward-taken`"),
        ("[predictor]\nentries = 0", "2:11: `predictor.entries` must be a power of two"),
        (
            "[predictor]\nforwarding = false",
            "2:1: unknown key `predictor.forwarding`; expected `kind`, `entries` or `penalty`; to set",
        ),
        ("[predictor]\n[cost]", "1:2: `predictor` cannot go with `cost`"),
        ("branch-lead = 1\n[cost]", "1:15: `branch-lead` cannot go with `cost`"),
    ];
    check(CpuModel::from_toml, &mistakes);
}

#[test]
fn a_mistake_in_a_convention_file_names_its_key() {
    let mistakes = [
        ("args = []", "1:1: unknown key `args`"),
        ("saved = '$s0'", "1:9: `saved` must be a list"),
        ("saved = ['$s0', '$s9']", "1:17: `saved` has `$s9`, which is not a register"),
        ("saved = ['$s0', '$16']", "1:17: `saved` has `$16` twice"),
        ("saved = ['$a0']", "1:9: `saved` has `$a0`, which is also in `arguments`"),
        ("saved = ['$at']", "1:10: `saved` has `$at`, which is always reserved"),
        ("results = ['$sp']", "1:12: `results` has `$sp`, which is always reserved"),
        ("results = []", "1:11: `results` may be empty only"),
        ("float-saved = ['$f21']", "1:16: `float-saved` has `$f21`, which is odd"),
        ("collectors = 'collect'", "1:14: `collectors` must be a list"),
        ("pops = 'both'", "1:8: `pops` must be `caller` or `callee`"),
    ];
    check(Convention::from_toml, &mistakes);
}
