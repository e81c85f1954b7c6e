# The job of docs/tutorial.md: one copy of a service that says where it runs.
variable "greeting" {
  default = "Hello"
}

variable "surge" {
  default = "0"
}

job "hello" {
  group "app" {
    count = 1

    # With 1, a replacement starts before the old copy stops.
    meta {
      drover_surge = var.surge
    }

    # So that the tutorial knows which node to drain.
    affinity {
      attribute = "${node.unique.name}"
      value     = "node-1"
    }

    update {
      canary           = 1
      min_healthy_time = "1s"
    }

    migrate {
      min_healthy_time = "1s"
    }

    # Clients get this long to notice that a copy has left the service list.
    shutdown_delay = "2s"

    network {
      port "http" {}
    }

    service {
      name        = "hello"
      provider    = "nomad"
      port        = "http"
      tags        = ["live"]
      canary_tags = ["canary"]

      check {
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "5s"
      }
    }

    task "server" {
      driver = "raw_exec"

      env {
        ANSWER = "${var.greeting} from ${node.unique.name}"
      }

      config {
        command = "node"
        args = ["-e", <<-JS
          const { ANSWER, NOMAD_IP_http, NOMAD_PORT_http } = process.env;
          console.log('Ready to say: ' + ANSWER);
          require('node:http')
            .createServer((request, response) => response.end(ANSWER))
            .listen(NOMAD_PORT_http, NOMAD_IP_http);
        JS
        ]
      }

      resources {
        cpu    = 100
        memory = 64
      }
    }
  }
}
