use mipskit_assembler::*;
use mipskit_diagnostics::Disk;
fn main() {
    let mut o = Options{alone:true,..Options::default()};
    let (mut files, mut out, mut c, mut d) = (vec![], None, false, false);
    let mut args = std::env::args().skip(1);
    while let Some(a) = args.next() {
        match &*a {
            "-o" => out = args.next(), "-c" => c = true, "-d" => d = true, "-g" => o.debug = true,
            "mars" => o.dialect = Some(Dialect::Mars), "gnu" => o.dialect = Some(Dialect::Gnu),
            _ => files.push((a.clone(), std::fs::read(&a).unwrap())),
        }
    }
    if o.dialect.is_none() && files.iter().any(|f| Binary::recognises(&f.1) || Dialect::detect(&f.1) == Dialect::Gnu) { o.delay_slots = DelaySlots::Padded }
    let mut objects = vec![];
    for (n, b) in &files {
        if Binary::recognises(b) {
            match Binary::read(n, b) {
                Ok(Binary::Objects(more)) => objects.extend(more),
                Ok(Binary::Executable(i)) => { if d { print!("{}", i.disassemble(&Disk, true)); } return }
                Err(e) => { eprintln!("{e}"); std::process::exit(1) }
            }
            continue;
        }
        let a = assemble(n, b, &o, &Disk);
        a.diagnostics.iter().for_each(|e| eprintln!("{e}"));
        objects.push(a.object.unwrap_or_else(|| std::process::exit(1)));
    }
    if c {
        if d { print!("{}", objects[0].disassemble()); }
        if let Some(out) = out { std::fs::write(out, objects[0].to_elf().unwrap()).unwrap(); }
        return;
    }
    match link(&objects, None, &LinkOptions::default(), &Disk) {
        Ok(i) => { if d { print!("{}", i.disassemble(&Disk, true)); } if let Some(out) = out { std::fs::write(out, i.to_elf()).unwrap(); } }
        Err(e) => { e.iter().for_each(|e| eprintln!("{e}")); std::process::exit(1) }
    }
}
