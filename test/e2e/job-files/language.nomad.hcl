# The language, and the job's forms that are not one argument for one field.
variable "owner" { type = string }
variable "replicas" {
  default = 1
  validation {
    condition     = var.replicas > 0
    error_message = "There must be a replica."
  }
}
variable "zones" { type = set(string) }
variable "ports" { type = map(number) }
variable "sidecars" {
  type    = list(object({ name = string, cpu = number }))
  default = [{ name = "log", cpu = "50", ignored = true }]
}
variables {
  debug = false
}

locals {
  name   = "${local.prefix}-web"
  prefix = var.debug ? "debug" : "live"
}

job "language" {
  name        = local.name
  datacenters = var.zones
  meta        = { owner = var.owner, "a.b" = 1.50 }

  vault { role = "job" }
  secret "shared" { path = "a/b" }
  periodic { crons = ["@daily"] }

  constraint {
    attribute = attr.kernel.name
    value     = "linux"
  }
  constraint { distinct_hosts = true }
  constraint {
    distinct_property = "${meta.rack}"
    value             = 2
  }
  constraint { version = ">= 1" }
  constraint { semver = ">= 1" }
  constraint { regexp = "^a" }
  affinity { set_contains_any = "a,b" }

  task "alone" {
    identity { name = "other" }
    identity { env = true }
    kill_timeout = "1h2.5m3us"
  }

  group web {
    count = var.replicas * 2

    network {
      port "any" {}
      dynamic "port" {
        for_each = var.ports
        labels   = [port.key]
        content { static = port.value }
      }
    }

    dynamic "task" {
      for_each = var.sidecars
      iterator = sidecar
      labels   = [sidecar.value.name]
      content {
        resources { cpu = sidecar.value.cpu }
        dynamic "service" {
          for_each = var.zones
          content { name = "${sidecar.value.name}-${service.key}" }
        }
      }
    }

    task "web" {
      vault {}
      env = {
        RUNTIME = "${NOMAD_PORT_http} ${ meta.a } ${meta["a.b"]} ${node.unique.name} ${~ a }"
        ESCAPED = "$${a} %%{b} $$ %% $$${c} \u00e9\U0001F600\t\\\""
      }

      config {
        absent = null
        labels = { a = 1, b = { c = null } }
        mount "a" "b" { options = { ro = true } }
        mount { /* empty */ }

        numbers      = [0.1 + 0.2 == 0.3, 1 / 3 * 3, -7 % 3, 2 + 3 * 4, "1" + 1, 1e3, "${1e30}x", ceil(100 * 0.07)]
        conditionals = [true ? 1 : "a", false ? [1] : ["a", "b"], true ? 1 : [][0], !true || 1 < 2 && 2 >= 2]
        loops        = [[for k, v in { b = 1, a = 2 } : "${k}${v}" if v > 0], { for v in ["a", "b", "a"] : v => 1... }]
        splats       = [var.sidecars[*].name, [{ a = [1] }, { a = [2] }].*.a[0], { a = 1 }[*].a, null[*], [[1]].0[0]]

        strings = [
          format("%v %#v %q %6.2f|%-5s|%05d|%x|%e|%g|%t|%%|%[2]s", [1], "a", "q", 1.257, "ab", -12, 255, 1234.5, 1e21, true),
          formatlist("%s=%v", ["a", "b"], 1000000), chomp("a\r\n\n"), indent(2, "a\nb"), join(",", ["a"], [1]),
          lower("ÀB"), upper("ßa"), title("a b-c d_e"), replace("abc", "", "-"), split(",", "a,,b"),
          regex_replace("abc", "(?P<n>b)", "[$1|$${n}|$1x|$$]"), regex_replace("baac", "a*", "-"),
          strlen("é👨‍👩‍👧"), strrev("abc"), reverse("abc"), substr("héllo", -3, -1), substr("abc", 1, 1),
          trim("?a!", "!?"), trimprefix("ab", "a"), trimsuffix("ab", "b"), trimspace(" a\n"),
        ]
        math = [abs(-1), floor(-1.5), log(8, 2), max([1, 2]...), min(1, 2), parseint("-ff", 16), pow(2, 0.5), signum(-3)]
        collections = [
          chunklist([1, 2, 3], 2), coalesce(null, 1, "a"), coalescelist([], [1]), compact(["a", "", null]),
          concat([1], ["a"]), contains([1], "1"), distinct([1, "1", 2]), element([1, 2], 3), flatten([[1, [2]], "a"]),
          index(["a", "b"], 1), keys(var.ports), length(var.zones), lookup(var.ports, "none", "1"),
          merge({ a = 1 }, null, { b = "x" }), range(3, 1), range(1, 2, 0.5), setintersection(["b", "a"], ["a"]),
          setproduct([2, 1], ["a", "b"]), setunion([3, 10], [1]), slice([1, 2, 3], 1, 2), sort([10, 9]),
          values(var.ports), zipmap(["a"], [1]), convert([1], list(string)), try(var.none, 3), can(var.owner),
        ]
        encodings = [
          base64decode(base64encode("é")), csvdecode("a,b\n1,\"x,y\"\n"), urlencode("a b*~/é"),
          jsonencode({ b = "<é>", a = [1.5, null, 12345678901234567890] }), jsondecode("{\"a\":[1,\"$${b}\"]}"),
          yamldecode("a: yes\nb: 010\nc: 2001-01-02\nd: &x [1.5]\ne: *x\nf: ~"), yamlencode(1),
          yamlencode({ a = [1, { c = null, d = [[1]] }], e = {}, g = "a\nb\n", h = { i = join(" ", range(60)) } }),
        ]
        hashes   = [md5("a"), sha1("a"), sha256("a"), sha512("a"), uuidv5("dns", "a"), strlen(uuidv4()), substr(bcrypt("a", 4), 0, 7)]
        networks = [cidrhost("10.0.0.0/24", -1), cidrhost("fd00::/64", 5), cidrnetmask("10.0.0.0/12"), cidrsubnet("10.1.2.3/16", 8, 2), cidrsubnets("10.0.0.0/16", 4, 4, 8, 4)]
        times    = [formatdate("YYYY YY MMMM MMM M DD EEEE hh H AA mm s ZZZZZ ZZZ Z 'a''b'", "2020-01-02T15:04:05+02:00"), timeadd("2020-01-02T15:04:05.5Z", "-36h")]
        files = [
          file("files/greeting.txt"), filebase64("files/greeting.txt"), fileexists("none"), fileset(".", "files/*.{txt,yaml}"),
          abspath("files"), basename("a/b/"), dirname("a/b"), pathexpand("~/a"),
        ]
      }

      template {
        data = <<-EOT
          {{ key "a" }} \n $HOME

            indented ${var.replicas}
          $${literal}
        EOT
      }
      template {
        data = <<EOT
%{ for name, port in var.ports ~}
  ${name}=${port}%{ if port > 9000 } # high%{ else }${""}%{ endif }
%{ endfor ~}
end
EOT
      }
    }
  }
}
